"""PostgreSQL's run-time settings, as far as drivers use them. A value that would not take effect is refused."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from math import ceil
from typing import Self

from msgspec import Struct

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid, unsupported
from snowpond.engine.commands.dml.writing import DmlStatement
from snowpond.engine.features.postgres.values.text import read_boolean
from snowpond.engine.model.identity import Namespace
from snowpond.engine.model.objects import Schema
from snowpond.engine.model.parameters import PARAMETERS
from snowpond.engine.runtime.dispatch import DdlStatement, Statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name, is_bare, spelled

VERSION = "15.0"
_DURATION = re.compile(r"(\d{1,10}) *(ms|s|min|h|d)?")
_SECONDS = {None: 0.001, "ms": 0.001, "s": 1, "min": 60, "h": 3600, "d": 86_400}
_OPTION = re.compile(r"(?:\\.|\S)+")
_FIXED_ZONE = re.compile(r"(?:GMT|UTC)?([+-]?)(\d\d?)(?::00)?", re.IGNORECASE)
_NOT_SCHEMAS = ("", "$user", "pg_catalog", "pg_temp")
_ISOLATION_LEVELS = ("read uncommitted", "read committed", "repeatable read", "serializable")


class Setting(Struct, frozen=True):
    name: str
    default: str
    check: Callable[[str], str] | None = None
    """Gives the value to show, or raises ValueError. Without it, the setting cannot be changed."""
    read: Callable[[Session], str] | None = None
    write: Callable[[Session, str | None], None] | None = None
    """With `read`, for a setting that stands for something of the engine's. None is its default."""
    reported: bool = False
    """The client is told of every change."""


class _Change(Struct, frozen=True):
    setting: Setting
    before: str
    after: str


class ClientSettings:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._values: dict[str, str] = {}
        self._initial: dict[str, str] = {}
        self._local: dict[str, _Change] = {}
        self._reported: dict[str, str] = {}
        self._reported_under: object = None
        self.idle_seconds = float("inf")

    @classmethod
    def of(cls, session: Session) -> Self:
        return session.attachments.get(cls) or session.attachments.put(cls(session))

    @property
    def wants_notices(self) -> bool:
        return self._values.get("client_min_messages") not in ("warning", "error")

    def start_with(self, given: Mapping[str, str]) -> None:
        """Take on a start-up message's settings, which RESET then goes back to."""
        named = {name: value for name, value in given.items() if name not in ("user", "database", "options")}
        self._initial["client_style"] = self._session.dialect.value
        for name, value in {**_options(given.get("options", "")), **named}.items():
            self.set(name, value)
            self._initial[find(name).name] = value
        self._session.guards.append(self._guard)

    def get(self, name: str) -> str:
        setting = find(name)
        return setting.read(self._session) if setting.read else self._values.get(setting.name, setting.default)

    def set(self, name: str, value: str | None, *, local: bool = False) -> None:
        """None is the value at the start. A `local` one lasts until the transaction ends. ROLLBACK undoes either."""
        setting = find(name)
        if setting.check is None:
            raise invalid(f'The setting "{setting.name}" cannot be changed', Condition.WRONG_STATE)
        value = self._initial.get(setting.name) if value is None else value
        try:
            value = None if value is None else setting.check(value)
        except ValueError:
            raise unsupported(f"The value '{value}' for {setting.name}") from None
        before, locals_before = self.get(name), dict(self._local)
        self._write(setting, value)
        change = _Change(setting, before, self.get(name))
        earlier_local = self._local.pop(setting.name, None)
        if local:
            self._local[setting.name] = replace(change, before=earlier_local.before) if earlier_local else change
        if transaction := self._session.transaction:
            transaction.undo_actions.append(partial(self._undo, change, locals_before))
            if local and transaction.explicit:
                transaction.end_actions.append(self.end_transaction)

    def reset_all(self) -> None:
        for name in list(self._values):
            self.set(name, None)

    def end_transaction(self) -> None:
        while self._local:
            self._take_back(self._local.popitem()[1])

    def unreported_changes(self) -> dict[str, str]:
        """The reported settings that the client has not been told the present values of."""
        if self._reported_under is self._session.parameters.own:
            return {}
        present = {setting.name: self.get(setting.name) for setting in SETTINGS.values() if setting.reported}
        changed = {name: value for name, value in present.items() if self._reported.get(name) != value}
        self._reported, self._reported_under = present, self._session.parameters.own
        return changed

    def _write(self, setting: Setting, value: str | None) -> None:
        if setting.write:
            setting.write(self._session, value)
        self._values[setting.name] = setting.default if value is None else value
        self._reported_under = None
        self.idle_seconds = _seconds(self.get("idle_in_transaction_session_timeout")) or float("inf")

    def _undo(self, change: _Change, locals_before: dict[str, _Change]) -> None:
        self._take_back(change)
        self._local = locals_before

    def _take_back(self, change: _Change) -> None:
        """Unless USE or ALTER SESSION has changed the setting since: no transaction undoes those."""
        if self.get(change.setting.name) == change.after:
            self._write(change.setting, change.before)

    def _guard(self, statement: Statement) -> None:
        if self._values.get("default_transaction_read_only") == "on" and isinstance(
            statement, DmlStatement | DdlStatement
        ):
            raise invalid("Cannot write in a read-only transaction", Condition.READ_ONLY_TRANSACTION)


def find(name: str) -> Setting:
    if setting := SETTINGS.get(name.lower()):
        return setting
    raise SqlError(
        f'PostgreSQL\'s setting "{name}" is not supported by snowpond',
        Condition.UNSUPPORTED,
        hint=did_you_mean(name, SETTINGS),
    )


def _options(text: str) -> dict[str, str]:
    """libpq's `options`: `-c name=value` or `--name=value`, with a backslash before a blank in a value."""
    words = (re.sub(r"\\(.)", r"\1", word) for word in _OPTION.findall(text) if word != "-c")
    pairs = (word.removeprefix("--").removeprefix("-c").partition("=") for word in words)
    return {name.replace("-", "_"): value for name, _, value in pairs}


def _one_of(*choices: str, shown: str | None = None) -> Callable[[str], str]:
    def check(value: str) -> str:
        choice = choices[choices.index(value.lower())]
        return shown or choice

    return check


def _switch(value: str) -> str:
    return "on" if read_boolean(value) else "off"


def _seconds(value: str) -> float:
    if not (found := _DURATION.fullmatch(value.strip())):
        raise ValueError
    return int(found[1]) * _SECONDS[found[2]]


def _duration(value: str) -> str:
    return f"{value}ms" if _seconds(value) and value.isdecimal() else value


def _date_style(value: str) -> str:
    if not set(value.upper().replace(",", " ").split()) <= {"ISO", "MDY", "YMD"}:
        raise ValueError
    return "ISO, MDY"


def _zone(value: str) -> str:
    """The tz database's name. With a prefix, as pgJDBC writes it, an offset counts westward, as in `Etc/GMT-2`."""
    if found := _FIXED_ZONE.fullmatch(value):
        is_west = (found[1] == "-") != (value[0].isalpha() or ":" in value)
        value = f"Etc/GMT{'+' if is_west else '-'}{int(found[2])}"
    return _normalized("TIMEZONE", value)


def _normalized(parameter: str, value: str) -> str:
    normalize = PARAMETERS[parameter].normalize
    if not (normalize and (normal := normalize(value))):
        raise ValueError
    return normal


def _parameter(name: str, parameter: str, check: Callable[[str], str], *, reported: bool = False) -> Setting:
    def write(session: Session, value: str | None) -> None:
        session.parameters.set({parameter: value}) if value else session.parameters.unset(parameter)

    return Setting(name, "", check, lambda session: session.parameters[parameter], write, reported)


def _timeout(name: str, parameter: str) -> Setting:
    """Snowflake's timeouts are whole seconds. PostgreSQL's 0 is no limit, which Snowflake's default stands for."""

    def read(session: Session) -> str:
        return f"{session.parameters[parameter]}s" if parameter in session.parameters.own else "0"

    def write(session: Session, value: str | None) -> None:
        seconds = min(ceil(_seconds(value or "0")), PARAMETERS[parameter].bounds[1])
        session.parameters.set({parameter: seconds}) if seconds else session.parameters.unset(parameter)

    return Setting(name, "0", _duration, read, write)


def _search_path(session: Session) -> str:
    name = session.namespace.schema or ""
    return name.lower() if is_bare(name) else spelled(name)


def _use_search_path(session: Session, value: str | None) -> None:
    """A session has one current schema: the first on the path that exists."""
    entries = (entry.strip() for entry in ("public" if value is None else value).split(","))
    names = [Name.parse(entry) for entry in entries if entry.strip('"') not in _NOT_SCHEMAS]
    schemas = [schema for name in names if (schema := session.lookup.find(Schema, name))]
    if len(schemas) > 1:
        session.notice(f"Only the first schema of search_path, {schemas[0].name}, is searched.")
    session.use_namespace(Namespace(session.namespace.database, schemas[0].name if schemas else None))


def _is_read_only(session: Session) -> str:
    is_marked = session.transaction and session.transaction.read_only
    return "on" if is_marked else ClientSettings.of(session).get("default_transaction_read_only")


def _mark_read_only(session: Session, value: str | None) -> None:
    if session.transaction and value:
        session.transaction.read_only = value == "on"


_ISOLATION = _one_of(*_ISOLATION_LEVELS, shown="read committed")
_OFF = _one_of("off", "false", "0", shown="off")
_ALL = (
    _parameter("TimeZone", "TIMEZONE", _zone, reported=True),
    _parameter("client_style", "CLIENT_STYLE", lambda value: _normalized("CLIENT_STYLE", value)),
    _timeout("statement_timeout", "STATEMENT_TIMEOUT_IN_SECONDS"),
    _timeout("lock_timeout", "LOCK_TIMEOUT"),
    Setting("idle_in_transaction_session_timeout", "0", _duration),
    Setting("search_path", "public", str, _search_path, _use_search_path),
    Setting("application_name", "", str, reported=True),
    Setting(
        "client_min_messages", "notice", _one_of(*(f"debug{n}" for n in "12345"), "log", "notice", "warning", "error")
    ),
    Setting("default_transaction_read_only", "off", _switch, reported=True),
    Setting("transaction_read_only", "off", _switch, _is_read_only, _mark_read_only),
    # Each of these has one behaviour, and takes the values that mean it.
    Setting(
        "client_encoding",
        "UTF8",
        _one_of("utf8", "utf-8", "'utf-8'", "unicode", "sql_ascii", shown="UTF8"),
        reported=True,
    ),
    Setting("DateStyle", "ISO, MDY", _date_style, reported=True),
    Setting("standard_conforming_strings", "off", _OFF, reported=True),
    Setting("escape_string_warning", "off", _OFF),
    Setting("bytea_output", "hex", _one_of("hex")),
    Setting("extra_float_digits", "1", _one_of("1", "2", "3")),
    Setting("default_transaction_isolation", "read committed", _ISOLATION),
    Setting("transaction_isolation", "read committed", _ISOLATION),
    # These are about things that snowpond does not have.
    Setting("IntervalStyle", "postgres", str, reported=True),
    Setting("default_transaction_deferrable", "off", _switch),
    Setting("jit", "off", _switch),
    Setting("row_security", "on", _switch),
    Setting("synchronous_commit", "on", str),
    Setting("lc_messages", "C", str),
    Setting("lc_monetary", "C", str),
    # And these are facts.
    Setting("server_version", VERSION, reported=True),
    Setting("server_version_num", "150000"),
    Setting("server_encoding", "UTF8", reported=True),
    Setting("integer_datetimes", "on", reported=True),
    Setting("is_superuser", "on", reported=True),
    Setting("in_hot_standby", "off", reported=True),
    Setting("session_authorization", "", read=lambda session: session.principal.user.lower(), reported=True),
    Setting("lc_collate", "C"),
    Setting("lc_ctype", "C"),
    Setting("max_identifier_length", "255"),
    Setting("default_table_access_method", "heap"),
    Setting("max_index_keys", "32"),
)
SETTINGS = {setting.name.lower(): setting for setting in _ALL}
