"""SYSTEM$LOG and its kin, which record logs and traces from SQL."""

import json
from collections.abc import Callable
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import OBJECT, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.features.telemetry.levels import SEVERITIES
from snowpond.engine.features.telemetry.recording import Attributes, add_span_event, log, set_span_attributes
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.session import Session

TELEMETRY_FUNCTIONS = (
    "SYSTEM$LOG",
    *(f"SYSTEM$LOG_{level}" for level in SEVERITIES),
    "SYSTEM$ADD_EVENT",
    "SYSTEM$SET_SPAN_ATTRIBUTES",
)
"""In a block, a call of one is a statement."""


@function("SYSTEM$LOG", TEXT, ANY)
def log_call(call: Call, level: BoundExpr, message: BoundExpr) -> BoundExpr:
    context = call.context
    given: list[Any] = [context.deferred(value, call.name) for value in (level, cast(context, message, TEXT))]
    return context.parameter(TEXT, lambda session, binds: log(session, *(each(session, binds) for each in given)))


def _define_at(level: str) -> None:
    @function(f"SYSTEM$LOG_{level}", ANY)
    def log_at_level(call: Call, message: BoundExpr) -> BoundExpr:
        return log_call(call, literal(level), message)


for _level in SEVERITIES:
    _define_at(_level)


@function("SYSTEM$ADD_EVENT", TEXT, OBJECT)
def add_event_call(call: Call, name: BoundExpr, attributes: BoundExpr | None = None, /) -> BoundExpr:
    name_of, attributes_of = call.context.deferred(name, call.name), _as_dict(call, attributes)

    def add(session: Session, binds: Binds) -> None:
        if (given := name_of(session, binds)) is None:
            raise invalid("The name of a trace event cannot be NULL", Condition.INVALID_ARGUMENT)
        add_span_event(str(given), attributes_of(session, binds))

    return call.context.parameter(TEXT, add)


@function("SYSTEM$SET_SPAN_ATTRIBUTES", OBJECT)
def set_span_attributes_call(call: Call, attributes: BoundExpr, /) -> BoundExpr:
    attributes_of = _as_dict(call, attributes)
    return call.context.parameter(TEXT, lambda session, binds: set_span_attributes(attributes_of(session, binds)))


def _as_dict(call: Call, value: BoundExpr | None) -> Callable[[Session, Binds], Attributes]:
    text = call.context.deferred(call.apply("TO_JSON", value) if value else literal("{}"), call.name)
    return lambda session, binds: json.loads(str(text(session, binds) or "{}"))
