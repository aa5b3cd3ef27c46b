"""The arguments that date functions share: date parts, and values that may be given as text."""

from collections.abc import Collection
from enum import StrEnum

from sqlglot import exp

from snowpond.engine.base import types
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean
from snowpond.engine.base.types import TEMPORAL_KINDS, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.ir.bound import BoundExpr


class Part(StrEnum):
    """Each value lists the part's other names."""

    YEAR = "y yy yyy yyyy yr years yrs"
    QUARTER = "q qtr qtrs quarters"
    MONTH = "mm mon mons months"
    WEEK = "w wk weeks weekofyear woy wy"
    DAY = "d dd days dayofmonth"
    HOUR = "h hh hr hours hrs"
    MINUTE = "m mi min minutes mins"
    SECOND = "s sec seconds secs"
    MILLISECOND = "ms msec milliseconds msecs"
    MICROSECOND = "us usec microseconds usecs"
    NANOSECOND = "ns nsec nanosec nsecond nanoseconds nanosecs nseconds"
    DAYOFWEEK = "weekday dow dw"
    DAYOFWEEKISO = "dayofweek_iso weekday_iso dow_iso dw_iso"
    DAYOFYEAR = "yearday doy dy"
    WEEKISO = "week_iso weekofyeariso weekofyear_iso"
    YEAROFWEEK = "yearofweek"
    YEAROFWEEKISO = "yearofweekiso"
    EPOCH_SECOND = "epoch epoch_seconds"
    EPOCH_MILLISECOND = "epoch_milliseconds"
    EPOCH_MICROSECOND = "epoch_microseconds"
    EPOCH_NANOSECOND = "epoch_nanoseconds"
    TIMEZONE_HOUR = "tzh"
    TIMEZONE_MINUTE = "tzm"


PARTS = {name.upper(): part for part in Part for name in (part.name, *part.split())}
MONTHS_IN = {Part.YEAR: 12, Part.QUARTER: 3, Part.MONTH: 1}
DAYS_IN = {Part.WEEK: 7, Part.DAY: 1}
NANOSECONDS_IN = {
    Part.HOUR: 3600 * 10**9,
    Part.MINUTE: 60 * 10**9,
    Part.SECOND: 10**9,
    Part.MILLISECOND: 10**6,
    Part.MICROSECOND: 10**3,
    Part.NANOSECOND: 1,
}
UNITS = (*MONTHS_IN, *DAYS_IN, *NANOSECONDS_IN)
"""The parts that are lengths of time."""


def part_of(call: Call, argument: exp.Expr | BoundExpr, allowed: Collection[Part]) -> Part:
    """A part is a bare word or a constant string."""
    is_word = isinstance(argument, exp.Var | exp.Column | exp.Identifier) and not argument.args.get("table")
    if isinstance(argument, exp.Expr) and is_word and not _is_variable(call, argument.name):
        return part_named(call, argument.name, allowed)
    value = argument if isinstance(argument, BoundExpr) else bind(argument, call.scope)
    return part_named(call, str(call.constant(value)), allowed)


def part_named(call: Call, name: str, allowed: Collection[Part]) -> Part:
    part = PARTS.get(name.upper())
    if part is None or part not in allowed:
        hint = did_you_mean(name, [known.name for known in allowed])
        message = f"['{name}'] is not a valid date/time component for function {call.name}"
        raise SqlError(message, Condition.INVALID_DATE_PART, hint=hint)
    return part


def temporal(call: Call, value: BoundExpr) -> BoundExpr:
    """A date, a time or a timestamp. Text is read as a timestamp."""
    if value.kind in TEMPORAL_KINDS:
        return value
    if value.kind not in (Kind.TEXT, Kind.VARIANT, Kind.NULL):
        raise call.bad_types(value)
    return call.cast(value, types.TIMESTAMP_NTZ)


def dated(call: Call, value: BoundExpr) -> BoundExpr:
    """A date or a timestamp."""
    if value.kind is Kind.TIME:
        raise call.bad_types(value)
    return temporal(call, value)


def check_fits(call: Call, part: Part, value: BoundExpr) -> None:
    if value.kind is Kind.TIME and part not in NANOSECONDS_IN:
        raise wrong_part(call, part, value)


def wrong_part(call: Call, part: Part, value: BoundExpr) -> SqlError:
    message = f"['{part.name}'] is not a valid date/time component for function {call.name} and type {value.kind}"
    return SqlError(message, Condition.INVALID_ARGUMENT)


def _is_variable(call: Call, name: str) -> bool:
    return name.upper() not in PARTS and call.context.binds.bare_names
