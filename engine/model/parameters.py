"""Parameters of sessions and objects. A module defines those that it acts on, and the rest are refused by name."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from zoneinfo import available_timezones

from msgspec import Struct

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition
from snowpond.engine.model.objects import ParameterValue
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reference import unknown_option

SESSION = "SESSION"
_FOR_CLIENTS = ("CLIENT_", "GO_", "JDBC_", "JS_", "ODBC_", "PYTHON_", "SNOWPARK_")


class Parameter(Struct, frozen=True):
    name: str
    default: ParameterValue
    description: str
    levels: frozenset[str]
    """SESSION, or the kinds of object that it can be set on.

    It can always be set on the account, and a session's on a user.
    """
    bounds: tuple[int, int]
    choices: tuple[str, ...]
    normalize: Callable[[str], str | None] | None
    """Gives the text to keep, or None if it is invalid."""

    def take(self, options: Options) -> ParameterValue:
        value: ParameterValue | None
        if isinstance(self.default, bool):
            value = options.boolean(self.name)
        elif isinstance(self.default, int):
            value = options.integer(self.name, *self.bounds)
        elif self.choices:
            value = options.choice(self.name, *self.choices)
        elif (value := options.text(self.name)) is not None and self.normalize:
            written, value = value, self.normalize(value)
            if value is None:
                raise options.bad(self.name, written, self.description[0].lower() + self.description[1:])
        assert value is not None
        return value


PARAMETERS: dict[str, Parameter] = {}
RUN_TIME_PARAMETERS = frozenset(
    {"AUTOCOMMIT", "LOCK_TIMEOUT", "QUERY_TAG", "STATEMENT_TIMEOUT_IN_SECONDS", "TRANSACTION_ABORT_ON_ERROR"}
)
"""Binding never reads these, so a new value keeps the session's cached plans."""


def define_parameter(
    name: str,
    default: ParameterValue,
    description: str,
    *,
    on: Iterable[str] = (SESSION,),
    bounds: tuple[int, int] = (0, 2**31 - 1),
    choices: tuple[str, ...] = (),
    normalize: Callable[[str], str | None] | None = None,
) -> None:
    levels = frozenset({*on, "ACCOUNT"})
    levels |= {"USER"} if SESSION in levels else set()
    PARAMETERS[name] = Parameter(name, default, description, levels, bounds, choices, normalize)


def parameter_for(level: str, name: str) -> Parameter:
    if name not in PARAMETERS or level not in PARAMETERS[name].levels:
        raise unknown_option(
            name, f"the {level.lower()}", (key for key, each in PARAMETERS.items() if level in each.levels)
        )
    return PARAMETERS[name]


def take_parameters(options: Options, *levels: str) -> dict[str, ParameterValue]:
    """Take from `options` those that are parameters at one of these levels."""
    names = [name for name in options.values if name in PARAMETERS and PARAMETERS[name].levels.intersection(levels)]
    return {name: PARAMETERS[name].take(options) for name in names}


def known_parameters(given: Mapping[str, object]) -> dict[str, ParameterValue]:
    """The session's parameters among those that a client sends along with its own settings.

    Those are left out. One that Snowflake's server acts on and snowpond lacks is refused.
    """
    known = {}
    for written, value in given.items():
        name = written.upper()
        if value is None:
            continue
        if name in PARAMETERS and SESSION in PARAMETERS[name].levels:
            known[name] = PARAMETERS[name].take(Options("the session", {name: _as_option(value)}))
        elif not name.startswith(_FOR_CLIENTS) and (error := unknown_option(name, "the session")).is_a(
            Condition.UNSUPPORTED
        ):
            raise error
    return known


def _as_option(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def time_zone_named(name: str) -> str | None:
    """The tz database's spelling of a zone."""
    return "UTC" if name.upper() == "UTC" else _time_zones().get(name.upper())


@cache
def _time_zones() -> dict[str, str]:
    return {zone.upper(): zone for zone in available_timezones() - {"localtime", "Factory"}}


def _style_named(name: str) -> str | None:
    return name.lower() if name.lower() in set(Dialect) else None


_HOLDERS = ("DATABASE", "SCHEMA", "TABLE", "DYNAMIC TABLE")

define_parameter("AUTOCOMMIT", True, "Whether each statement outside a transaction commits by itself")
define_parameter("CLIENT_STYLE", Dialect.POSTGRES.value, "Either 'postgres' or 'snowflake'", normalize=_style_named)
define_parameter("LOCK_TIMEOUT", 43_200, "Seconds to wait for a lock")
define_parameter("QUERY_TAG", "", "Text that QUERY_HISTORY shows beside each statement")
define_parameter("QUOTED_IDENTIFIERS_IGNORE_CASE", False, "Whether quoted names are kept and sought in upper case")
define_parameter("SEARCH_PATH", "$current, $public", "The schemas in which a query seeks an unqualified name")
define_parameter(
    "SNOWPARK_SKIP_TXN_COMMIT_IN_DDL", False, "Whether DDL leaves the transaction open. Snowpark sets it for its own"
)
define_parameter(
    "STATEMENT_TIMEOUT_IN_SECONDS",
    172_800,
    "Seconds after which a statement is cancelled",
    on=(SESSION, "WAREHOUSE"),
    bounds=(0, 604_800),
)
define_parameter("TIMEZONE", "UTC", "A time zone of the tz database", normalize=time_zone_named)
define_parameter("TRANSACTION_ABORT_ON_ERROR", False, "Whether a failed statement aborts its transaction")
define_parameter(
    "TRANSACTION_DEFAULT_ISOLATION_LEVEL", "READ COMMITTED", "The only level there is", choices=("READ COMMITTED",)
)
define_parameter("USE_CACHED_RESULT", True, "Whether a result may be reused. It never is")
define_parameter("DATA_RETENTION_TIME_IN_DAYS", 1, "Days of Time Travel", on=_HOLDERS, bounds=(0, 90))
define_parameter(
    "MAX_DATA_EXTENSION_TIME_IN_DAYS", 14, "Days that history is kept for an unread stream", on=_HOLDERS, bounds=(0, 90)
)
