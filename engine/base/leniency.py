"""Every difference between the default mode and `--strict`. Use one through `Session.allow`."""

from enum import Enum

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError


class Leniency(Enum):
    """Something that Snowflake refuses and snowpond allows: the refusal, and what happens instead."""

    OTHER_CASE = ("{written} does not exist: names match only in their own letter case", "{found} was used")
    MISSING_OBJECT = ("{kind} '{name}' does not exist or not authorized", "it was created")
    MISSING_DATABASE = ("Database '{name}' does not exist or not authorized", "it was created")
    MISSING_GRANT = ("the role {role} would need {need}", "it needs no grants")
    UNGRANTED_ROLE = ("the role {role} would have to be granted to the user {user}", "that user may use any role")
    NO_WAREHOUSE = ("no active warehouse is selected in the current session", "the statement ran without one")
    SHORT_SCHEDULE = ("a SCHEDULE must be at least 10 seconds", "the shorter one is kept")
    SHORT_ALERT_SCHEDULE = ("an alert's SCHEDULE must be at least 1 minute", "the shorter one is kept")
    SHORT_LAG = ("a TARGET_LAG must be at least 60 seconds", "the shorter one is kept")
    EXECUTE_CHILD = ("EXECUTE TASK takes a root task, and {name} is a child", "it ran with what is downstream")
    UNRESUMED_TASKS = ("suspended tasks are left out of a run", "{names} ran, never having been resumed or suspended")
    CHANGE_RESUMED_GRAPH = (
        "the graph cannot be changed, since its root task {root} is not suspended",
        "the change applies from the next run",
    )
    RESUME_MANUAL_TASK = ("task {name} needs a SCHEDULE, AFTER, FINALIZE or WHEN to be resumed", "it was resumed")
    LOGICAL_TIME = (
        "the Parquet column {name} is a bare integer unless USE_LOGICAL_TYPE = TRUE",
        "it was read as a time",
    )
    UNDECLARED_PACKAGE = ("there is no module {module} unless PACKAGES lists '{package}'", "it was imported")
    OWNERS_TEMPORARY_OBJECT = (
        "a Python procedure with owner's rights cannot create a named temporary object",
        "{name} was created",
    )
    POSTGRES_SYNTAX = ("{what} is not accepted", "it is, for PostgreSQL's clients")

    def notice(self, **details: object) -> str:
        refusal, instead = self.value
        return f"On Snowflake, {refusal.format(**details)}. Here {instead.format(**details)}."

    def refusal(self, **details: object) -> SqlError:
        message = self.value[0].format(**details)
        return SqlError(
            message[0].upper() + message[1:],
            _CONDITIONS.get(self, Condition.INVALID_STATEMENT),
            hint="This is allowed without --strict.",
        )


_CONDITIONS = {
    Leniency.LOGICAL_TIME: Condition.UNSUPPORTED,
    Leniency.NO_WAREHOUSE: Condition.NO_WAREHOUSE,
    Leniency.OTHER_CASE: Condition.UNDEFINED_OBJECT,
    Leniency.MISSING_OBJECT: Condition.UNDEFINED_OBJECT,
    Leniency.MISSING_DATABASE: Condition.UNDEFINED_DATABASE,
    Leniency.CHANGE_RESUMED_GRAPH: Condition.WRONG_STATE,
}


def postgres_syntax_notice(what: str, dialect: Dialect, *, strict: bool) -> str | None:
    """The one place that decides about syntax that only PostgreSQL has. It is accepted, with this NOTICE if any.

    In PostgreSQL's dialect clients need it, so only `--strict` remarks on it.
    """
    if dialect is Dialect.POSTGRES and not strict:
        return None
    return Leniency.POSTGRES_SYNTAX.notice(what=what)
