"""The time at which the statement started."""

from collections.abc import Callable
from datetime import datetime
from zoneinfo import ZoneInfo

from snowpond.engine.base import types
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.marks import ParameterKind
from snowpond.engine.runtime.session import Session


@function("CURRENT_DATE")
def current_date(call: Call) -> BoundExpr:
    return _clock(call, types.DATE, lambda session: _local(session).date())


@function("SYSDATE")
def sysdate(call: Call) -> BoundExpr:
    return _clock(call, types.TIMESTAMP_NTZ, lambda session: session.running.started.replace(tzinfo=None))


@function("CURRENT_TIMESTAMP, LOCALTIMESTAMP, GETDATE, SYSTIMESTAMP", types.BIGINT)
def current_timestamp(call: Call, digits: BoundExpr | None = None) -> BoundExpr:
    now = _clock(call, types.TIMESTAMP_LTZ, lambda session: session.running.started)
    return _with_digits(call, now, digits)


@function("NOW")
def now(call: Call) -> BoundExpr:
    call.context.allow_postgres("NOW()")
    return current_timestamp(call)


@function("CURRENT_TIME, LOCALTIME", types.BIGINT)
def current_time(call: Call, digits: BoundExpr | None = None) -> BoundExpr:
    now = _clock(call, types.TIME, lambda session: _local(session).time())
    return _with_digits(call, now, digits)


def _clock(call: Call, type_: types.SqlType, read: Callable[[Session], object]) -> BoundExpr:
    return call.context.parameter(type_, lambda session, binds: read(session), ("now", type_), ParameterKind.CLOCK)


def _with_digits(call: Call, now: BoundExpr, digits: BoundExpr | None) -> BoundExpr:
    return call.cast(now, types.named_type(now.kind, [call.constant(digits) or 0])) if digits else now


def _local(session: Session) -> datetime:
    return session.running.started.astimezone(ZoneInfo(str(session.parameters["TIMEZONE"])))
