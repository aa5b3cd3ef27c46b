"""The parameters that say what is recorded, and in which event table."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.commands.objects.properties import PARAMETER_CHECKS
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.model.parameters import PARAMETERS, SESSION, define_parameter
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

LOG_LEVEL, LOG_EVENT_LEVEL, TRACE_LEVEL, EVENT_TABLE = "LOG_LEVEL", "LOG_EVENT_LEVEL", "TRACE_LEVEL", "EVENT_TABLE"
SEVERITIES = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
NO_TABLE = "NONE"

_THRESHOLDS = (*SEVERITIES, "OFF")
_HOLDERS = (SESSION, "DATABASE", "SCHEMA", "TASK", "PROCEDURE", "FUNCTION")

define_parameter(LOG_LEVEL, "OFF", "The least severe log message that is recorded", on=_HOLDERS, choices=_THRESHOLDS)
define_parameter(
    LOG_EVENT_LEVEL,
    "OFF",
    "The least severe event of a task or refresh that is recorded",
    on=(*_HOLDERS, "DYNAMIC TABLE"),
    choices=_THRESHOLDS,
)
define_parameter(
    TRACE_LEVEL, "OFF", "Which calls of a routine are traced", on=_HOLDERS, choices=("ALWAYS", "ON_EVENT", "OFF")
)
define_parameter(EVENT_TABLE, "snowflake.telemetry.events", "Where logs, traces and events go", on=("DATABASE",))


def level_in_effect(session: Session, source: CatalogObject | None, parameter: str) -> str:
    """The more verbose of the session's level and the one that `source` has or inherits."""
    if source is None:
        return str(session.parameters[parameter])
    # The account's level reaches the session too, but must not override what is set beneath it.
    levels = session.parameters.own.get(parameter, "OFF"), session.engine.catalog.parameter(source, parameter)
    return min(map(str, levels), key=PARAMETERS[parameter].choices.index)


def reaches(severity: str, threshold: str) -> bool:
    return _THRESHOLDS.index(severity) >= _THRESHOLDS.index(threshold)


def _checked_event_table(session: Session, written: str) -> str:
    if written.upper() == NO_TABLE:
        return NO_TABLE
    table = session.lookup.get(Table, Name.parse(written), Privilege.INSERT)
    if not table.is_event:
        raise invalid(f"Table '{table.name}' is not an event table", Condition.WRONG_OBJECT_TYPE)
    session.require(table, Privilege.INSERT)
    return session.catalog.qualified(table)


PARAMETER_CHECKS[EVENT_TABLE] = _checked_event_table
