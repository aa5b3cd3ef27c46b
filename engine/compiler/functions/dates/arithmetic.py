"""Adding to dates and times, and the distance between two."""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from snowpond.engine.base import types
from snowpond.engine.base.types import BIGINT, DATE, INT, TEMPORAL_KINDS, Kind, SqlType
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.date_arguments import (
    DAYS_IN,
    MONTHS_IN,
    NANOSECONDS_IN,
    UNITS,
    Part,
    check_fits,
    dated,
    part_of,
    temporal,
)
from snowpond.engine.compiler.binder.function_table import ANY, UNBOUND, function
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import (
    keeping_nanos,
    nanos_past,
    split,
    to_microsecond,
    with_nanos,
)
from snowpond.engine.compiler.conversions.rules import common_type
from snowpond.engine.compiler.conversions.temporal import moved, truncated
from snowpond.engine.compiler.functions.dates.weeks import week_start
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let
from snowpond.engine.duck.subexpressions import share_operands

MONTHS_APART = types.number(27, 6)


def whole(call: Call, value: BoundExpr) -> BoundExpr:
    """A number, rounded to an integer."""
    number = call.coerce(value, INT)
    return number if number.type.narrow else BoundExpr(sql.cast(number.tree, BIGINT), BIGINT)


@function("DATEADD, TIMEADD, TIMESTAMPADD", UNBOUND, ANY, temporal)
def dateadd(call: Call, part: exp.Expr, count: BoundExpr, value: BoundExpr) -> BoundExpr:
    unit = part_of(call, part, UNITS)
    amount = (
        call.cast(call.coerce(count, INT), INT) if unit is Part.NANOSECOND else whole(call, count)
    )  # a BIGINT holds 292 years
    return add(call, unit, amount.tree, value)


def add(call: Call, unit: Part, count: sql.Tree, value: BoundExpr) -> BoundExpr:
    check_fits(call, unit, value)
    if unit is not Part.NANOSECOND:
        return keeping_nanos(value, lambda start: _add_to_microseconds(call, unit, count, start))
    micros, nanos = split(sql.template("CAST($1 AS HUGEINT) + $2", count, nanos_past(value)))
    return with_nanos(add(call, Part.MICROSECOND, micros, to_microsecond(value)), nanos, count, value.tree)


def _add_to_microseconds(call: Call, unit: Part, count: sql.Tree, value: BoundExpr) -> BoundExpr:
    if unit in NANOSECONDS_IN:
        start = call.cast(value, types.TIMESTAMP_NTZ) if value.kind is Kind.DATE else value
        microseconds = sql.template("CAST($1 AS BIGINT) * $2", count, NANOSECONDS_IN[unit] // 1000)
        return BoundExpr(moved(start, sql.call("to_microseconds", microseconds)), SqlType(start.kind, 9))
    steps = sql.template("CAST($1 AS INTEGER) * $2", count, (MONTHS_IN | DAYS_IN)[unit])
    interval = sql.call("to_months" if unit in MONTHS_IN else "to_days", steps)
    if value.kind is Kind.DATE:
        return BoundExpr(sql.cast(moved(value, interval if unit in MONTHS_IN else steps), DATE), DATE)
    if value.kind is not Kind.TIMESTAMP_LTZ or (unit in DAYS_IN and call.setting("TIMESTAMP_DAY_IS_ALWAYS_24H")):
        return BoundExpr(moved(value, interval), value.type)
    return on_the_wall(call, value, lambda wall, interval: sql.template("$1 + $2", wall, interval), interval)


def on_the_wall(call: Call, value: BoundExpr, change: Callable[..., sql.Tree], *others: sql.Tree) -> BoundExpr:
    """The value whose wall clock shows `change(wall, *others)`. A TIMESTAMP_TZ keeps its offset."""
    context = call.context
    if value.kind is not Kind.TIMESTAMP_TZ:
        wall = change(zones.wall_of(context, value), *others)
        return BoundExpr(zones.from_wall(wall, value.kind, zones.session_zone(context)), value.type)

    def build(tree: sql.Tree, *others: sql.Tree) -> sql.Tree:
        same = BoundExpr(tree, value.type)
        wall = change(zones.wall_of(context, same), *others)
        return zones.from_wall_at(wall, zones.offset_of(context, same), value.kind)

    return BoundExpr(let(build, value.tree, *others), value.type)


@function("ADD_MONTHS", dated, whole)
def add_months(call: Call, value: BoundExpr, count: BoundExpr) -> BoundExpr:
    """The last day of a month gives the last day of a month."""
    text = """CASE WHEN CAST($1 AS DATE) = last_day($1) THEN $1 + to_days(1) + $2 - to_days(1) ELSE $1 + $2 END"""
    interval = sql.template("to_months(CAST($1 AS INTEGER))", count.tree)
    return keeping_nanos(value, lambda start: on_the_wall(call, start, partial(sql.template, text), interval))


@function("DATEDIFF, TIMEDIFF, TIMESTAMPDIFF", UNBOUND, ANY, ANY)
def datediff(call: Call, part: exp.Expr, start: BoundExpr, end: BoundExpr) -> BoundExpr:
    """The number of the unit's boundaries between the two."""
    unit, context = part_of(call, part, UNITS), call.context
    start, end = _alike(call, start, end)
    check_fits(call, unit, start)
    if unit is Part.NANOSECOND:
        micros = datediff(call, exp.var("MICROSECOND"), start, end).tree
        text = "CAST($1 AS DECIMAL(38, 0)) * 1000 + ($2 - $3)"
        apart = sql.template(text, micros, nanos_past(end), nanos_past(start))
        return BoundExpr(share_operands(apart, [start.tree, end.tree]), INT)
    start, end = to_microsecond(start), to_microsecond(end)
    if unit in NANOSECONDS_IN:
        is_zoned = start.kind in zones.ZONED_KINDS
        if is_zoned and unit is Part.HOUR:  # in some zones, hours start at half past
            start, end = (
                BoundExpr(truncated(context, at, NANOSECONDS_IN[unit] // 1000), at.type) for at in (start, end)
            )
        ends = [zones.utc_of(value) if is_zoned else zones.wall_of(context, value) for value in (start, end)]
        return BoundExpr(sql.call("date_diff", unit.name, *ends), BIGINT)
    days = [zones.date_of(context, value) for value in (start, end)]
    if unit is Part.WEEK:
        return BoundExpr(sql.template("($2 - $1) // 7", *(week_start(call, day) for day in days)), BIGINT)
    return BoundExpr(sql.call("date_diff", unit.name, *days), BIGINT)


@function("MONTHS_BETWEEN", dated, dated)
def months_between(call: Call, end: BoundExpr, start: BoundExpr) -> BoundExpr:
    """The fraction is of a month of 31 days."""
    tree = sql.template(
        """date_diff('month', $2, $1) + CASE
            WHEN day($1) = day($2) OR (CAST($1 AS DATE) = last_day($1) AND CAST($2 AS DATE) = last_day($2)) THEN 0
            ELSE (date_sub('second', date_trunc('month', $1), $1) - date_sub('second', date_trunc('month', $2), $2))
                / 2678400 END""",
        *(zones.wall_of(call.context, value) for value in (end, start)),
    )
    return BoundExpr(sql.cast(tree, MONTHS_APART), MONTHS_APART)


def _is_of_times(*operands: SqlType) -> bool:
    kinds = {operand.kind for operand in operands}
    return bool(kinds & TEMPORAL_KINDS) and kinds.isdisjoint(types.INTERVAL_KINDS)


@function("+, -", ANY, ANY, when=_is_of_times)
def date_operator(call: Call, left: BoundExpr, right: BoundExpr) -> BoundExpr:
    """A date takes whole days, and two dates are whole days apart. Two timestamps are an interval apart."""
    day, other = (right, left) if call.name == "+" and right.kind is Kind.DATE else (left, right)
    if call.name == "-" and {left.kind, right.kind} in ({Kind.DATE}, {Kind.DATE, Kind.TEXT}, {Kind.DATE, Kind.NULL}):
        return BoundExpr(sql.template("$1 - $2", call.cast(left, DATE).tree, call.cast(right, DATE).tree), BIGINT)
    if call.name == "-" and {left.kind, right.kind} <= TEMPORAL_KINDS - {Kind.TIME}:
        return BoundExpr(datediff(call, exp.var("NANOSECOND"), right, left).exact(), types.DAY_TO_SECOND)
    if day.kind is not Kind.DATE or other.kind not in (Kind.NUMBER, Kind.NULL):
        raise call.bad_types(left, right)
    count = whole(call, other).tree
    return add(call, Part.DAY, sql.template("-$1", count) if call.name == "-" else count, day)


def _alike(call: Call, *values: BoundExpr) -> list[BoundExpr]:
    known = [value.type for value in values if value.kind in TEMPORAL_KINDS]
    if len({type_.kind is Kind.TIME for type_ in known}) > 1:
        raise call.bad_types(*values)
    if known and known[0].kind is Kind.TIME:
        return [call.coerce(value, types.TIME) for value in values]
    target = common_type(known + [types.TIMESTAMP_NTZ] * (len(known) < len(values)))
    return [call.cast(value, target) if value.kind is not Kind.NUMBER else temporal(call, value) for value in values]
