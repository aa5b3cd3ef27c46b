"""SYSTEM$LOG and its kin. A message goes to the client as a NOTICE, and the server's log stands for the event table."""

from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.logs import get_logger
from snowpond.engine.base.types import OBJECT, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function, session_function
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.features.scripting.procedures.activations import running_procedure
from snowpond.engine.model.parameters import SESSION, define_parameter
from snowpond.engine.runtime.session import Session

LOG_LEVEL = "LOG_LEVEL"
_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
_THRESHOLDS = (*_LEVELS, "OFF")
TELEMETRY_FUNCTIONS = (
    "SYSTEM$LOG",
    *(f"SYSTEM$LOG_{level}" for level in _LEVELS),
    "SYSTEM$ADD_EVENT",
    "SYSTEM$SET_SPAN_ATTRIBUTES",
)
"""In a block, a call of one is a statement."""

_log = get_logger(__name__)

define_parameter(
    LOG_LEVEL,
    "OFF",
    "The least severe message of SYSTEM$LOG that goes to the server's log",
    on=(SESSION, "DATABASE", "SCHEMA", "TASK", "PROCEDURE"),
    choices=_THRESHOLDS,
)


def log(session: Session, written_level: str | None, message: str | None) -> None:
    level = (written_level or "").upper()
    level = "WARN" if level == "WARNING" else level
    if level not in _LEVELS:
        expected = ", ".join(_LEVELS)
        raise invalid(f"Invalid log level '{written_level}': expected one of {expected}", Condition.INVALID_ARGUMENT)
    line = f"{level}: {'NULL' if message is None else message}"
    session.notice(line)
    thresholds = [session.parameters[LOG_LEVEL]]
    if procedure := running_procedure(session):
        # The account's level reaches the session too, but must not override what is set beneath it.
        thresholds = [session.parameters.own.get(LOG_LEVEL, "OFF"), session.catalog.parameter(procedure, LOG_LEVEL)]
    if _THRESHOLDS.index(level) >= min(map(_THRESHOLDS.index, thresholds)):
        _log.info("%s", line)


@function("SYSTEM$LOG", TEXT, ANY)
def log_call(call: Call, level: BoundExpr, message: BoundExpr) -> BoundExpr:
    context = call.context
    given: list[Any] = [context.deferred(value, call.name) for value in (level, cast(context, message, TEXT))]
    return context.parameter(TEXT, lambda session, binds: log(session, *(each(session, binds) for each in given)))


def _define_at(level: str) -> None:
    @function(f"SYSTEM$LOG_{level}", ANY)
    def log_at_level(call: Call, message: BoundExpr) -> BoundExpr:
        return log_call(call, literal(level), message)


for _level in _LEVELS:
    _define_at(_level)


@session_function("SYSTEM$ADD_EVENT", TEXT, OBJECT, returns=TEXT)
def add_event(session: Session, name: str | None, attributes: object = None, /) -> None:
    """Nothing is traced, as when TRACE_LEVEL is OFF."""


@session_function("SYSTEM$SET_SPAN_ATTRIBUTES", OBJECT, returns=TEXT)
def set_span_attributes(session: Session, attributes: object, /) -> None:
    """Nothing is traced, as when TRACE_LEVEL is OFF."""
