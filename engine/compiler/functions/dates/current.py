"""The time at which the statement started."""

from datetime import datetime
from zoneinfo import ZoneInfo

from snowpond.engine.base import types
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function, session_function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.runtime.session import Session


@session_function("CURRENT_DATE", returns=types.DATE)
def current_date(session: Session) -> object:
    return _local(session).date()


@session_function("SYSDATE", returns=types.TIMESTAMP_NTZ)
def sysdate(session: Session) -> datetime:
    return session.running.started.replace(tzinfo=None)


@function("CURRENT_TIMESTAMP, LOCALTIMESTAMP, GETDATE, SYSTIMESTAMP", types.BIGINT)
def current_timestamp(call: Call, digits: BoundExpr | None = None) -> BoundExpr:
    now = call.context.parameter(types.TIMESTAMP_LTZ, lambda session, binds: session.running.started, "now")
    return _with_digits(call, now, digits)


@function("NOW")
def now(call: Call) -> BoundExpr:
    call.context.allow_postgres("NOW()")
    return current_timestamp(call)


@function("CURRENT_TIME, LOCALTIME", types.BIGINT)
def current_time(call: Call, digits: BoundExpr | None = None) -> BoundExpr:
    now = call.context.parameter(types.TIME, lambda session, binds: _local(session).time(), "time of day")
    return _with_digits(call, now, digits)


def _with_digits(call: Call, now: BoundExpr, digits: BoundExpr | None) -> BoundExpr:
    return call.cast(now, types.named_type(now.kind, [call.constant(digits) or 0])) if digits else now


def _local(session: Session) -> datetime:
    return session.running.started.astimezone(ZoneInfo(str(session.parameters["TIMEZONE"])))
