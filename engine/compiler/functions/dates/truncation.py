"""The starts and ends of periods."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, DATE, TEMPORAL_KINDS, TEXT, TIMESTAMP_NTZ, Kind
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
    wrong_part,
)
from snowpond.engine.compiler.binder.function_table import UNBOUND, function
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import floor_divided, to_microsecond
from snowpond.engine.compiler.conversions.temporal import truncated
from snowpond.engine.compiler.functions.dates.arithmetic import on_the_wall
from snowpond.engine.compiler.functions.dates.weeks import week_start
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let

_ISO_PERIODS = {Part.WEEKISO: "week", Part.YEAROFWEEKISO: "isoyear"}
_WEEKDAYS = ("mo", "tu", "we", "th", "fr", "sa", "su")


@function("DATE_TRUNC", UNBOUND, temporal)
def date_trunc(call: Call, part: exp.Expr, value: BoundExpr) -> BoundExpr:
    unit = part_of(call, part, (*UNITS, *_ISO_PERIODS))
    check_fits(call, unit, value)
    if unit is Part.NANOSECOND or (unit in NANOSECONDS_IN and value.kind is Kind.DATE):
        return value
    value = to_microsecond(value)
    if unit in NANOSECONDS_IN and value.kind is not Kind.TIMESTAMP_NTZ:
        return BoundExpr(truncated(call.context, value, NANOSECONDS_IN[unit] // 1000), value.type)
    if value.kind is Kind.DATE:
        return BoundExpr(sql.cast(_start(call, unit, value.tree), DATE), DATE)
    return on_the_wall(call, value, lambda wall: sql.cast(_start(call, unit, wall), TIMESTAMP_NTZ))


@function("TRUNC, TRUNCATE", temporal, UNBOUND, when=lambda value, *others: value.kind in TEMPORAL_KINDS)
def trunc(call: Call, value: BoundExpr, part: exp.Expr) -> BoundExpr:
    return date_trunc(call, part, value)


@function("LAST_DAY", dated, UNBOUND)
def last_day(call: Call, value: BoundExpr, part: exp.Expr | None = None) -> BoundExpr:
    unit = Part.MONTH if part is None else part_of(call, part, (*MONTHS_IN, *DAYS_IN, *_ISO_PERIODS))
    start = sql.cast(_start(call, unit, zones.date_of(call.context, value)), DATE)
    if unit in MONTHS_IN:
        return BoundExpr(sql.template("last_day($1 + to_months($2))", start, MONTHS_IN[unit] - 1), DATE)
    if unit is Part.YEAROFWEEKISO:
        return BoundExpr(sql.template("CAST(date_trunc('isoyear', $1 + 371) AS DATE) - 1", start), DATE)
    return BoundExpr(sql.template("$1 + $2", start, 0 if unit is Part.DAY else 6), DATE)


@function("NEXT_DAY, PREVIOUS_DAY", dated, TEXT)
def nearest_weekday(call: Call, value: BoundExpr, weekday: BoundExpr) -> BoundExpr:
    def build(day: sql.Tree, name: sql.Tree) -> sql.Tree:
        wanted = sql.template(
            """CASE WHEN $1 IS NULL THEN NULL WHEN list_contains(list_value($2), lower(left(ltrim($1), 2)))
                THEN list_position(list_value($2), lower(left(ltrim($1), 2))) ELSE $3 END""",
            name,
            [sql.literal(start) for start in _WEEKDAYS],
            sql.fail(Condition.INVALID_ARGUMENT, "Invalid day of the week '", name, f"' for {call.name}"),
        )
        if call.name == "NEXT_DAY":
            return sql.template("$1 + CAST(($2 - isodow($1) + 6) % 7 + 1 AS INTEGER)", day, wanted)
        return sql.template("$1 - CAST((isodow($1) - $2 + 6) % 7 + 1 AS INTEGER)", day, wanted)

    return BoundExpr(let(build, zones.date_of(call.context, value), weekday.tree), DATE)


@function("TIME_SLICE", dated, BIGINT, UNBOUND, TEXT)
def time_slice(
    call: Call, value: BoundExpr, length: BoundExpr, part: exp.Expr, side: BoundExpr | None = None
) -> BoundExpr:
    """Slices are counted from the start of 1970, or of the week that it fell in."""
    unit, count = part_of(call, part, UNITS[: UNITS.index(Part.SECOND) + 1]), call.constant(length)
    value = to_microsecond(value)
    edge = str(call.constant(side)).upper() if side else "START"
    if value.kind in zones.ZONED_KINDS:
        raise call.bad_types(value, length)
    if value.kind is Kind.DATE and unit in NANOSECONDS_IN:
        raise wrong_part(call, unit, value)
    if not count or count < 1 or edge not in ("START", "END"):
        raise invalid("TIME_SLICE needs a length of 1 or more, and 'START' or 'END'", Condition.INVALID_ARGUMENT)
    origin = sql.template("make_date(1970, 1, 1)")
    origin = sql.cast(week_start(call, origin) if unit is Part.WEEK else origin, TIMESTAMP_NTZ)
    if unit in MONTHS_IN:
        measure, size = "month", count * MONTHS_IN[unit]
    else:
        measure, size = "second", count * (86_400 * DAYS_IN[unit] if unit in DAYS_IN else NANOSECONDS_IN[unit] // 10**9)
    index = floor_divided(sql.call("date_diff", measure, origin, zones.wall_of(call.context, value)), size)
    distance = sql.template("($1 + $2) * $3", index, int(edge == "END"), size)
    interval = "to_months(CAST($1 AS INTEGER))" if unit in MONTHS_IN else "to_microseconds($1 * 1000000)"
    return BoundExpr(
        sql.cast(sql.template("$1 + $2", origin, sql.template(interval, distance)), value.type), value.type
    )


def _start(call: Call, unit: Part, wall: sql.Tree) -> sql.Tree:
    if unit is Part.WEEK and call.setting("WEEK_START") > 1:
        return week_start(call, sql.cast(wall, DATE))
    return sql.call("date_trunc", _ISO_PERIODS.get(unit, unit.name), wall)
