"""The parts of a date or time."""

from sqlglot import exp

from snowpond.engine.base.types import BIGINT, INT, Kind, SqlType
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.date_arguments import (
    PARTS,
    Part,
    check_fits,
    dated,
    part_of,
    temporal,
    wrong_part,
)
from snowpond.engine.compiler.binder.function_table import UNBOUND, function
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import floor_divided, nanos_past
from snowpond.engine.compiler.conversions.temporal import epoch_nanoseconds
from snowpond.engine.compiler.functions.dates import weeks
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.subexpressions import share_operands

_NATIVE = {
    **{part: part.name.lower() for part in (Part.YEAR, Part.QUARTER, Part.MONTH, Part.DAY, Part.DAYOFYEAR)},
    **{part: part.name.lower() for part in (Part.HOUR, Part.MINUTE, Part.SECOND)},
    Part.DAYOFWEEKISO: "isodow",
    Part.WEEKISO: "week",
    Part.YEAROFWEEKISO: "isoyear",
}
_BY_SETTINGS = {Part.DAYOFWEEK: weeks.day_of_week, Part.WEEK: weeks.week_of_year, Part.YEAROFWEEK: weeks.year_of_week}
_MICROSECONDS_IN = {Part.EPOCH_SECOND: 1_000_000, Part.EPOCH_MILLISECOND: 1000, Part.EPOCH_MICROSECOND: 1}
_FINE_EPOCHS = (Part.EPOCH_MILLISECOND, Part.EPOCH_MICROSECOND, Part.EPOCH_NANOSECOND)
_OF_OFFSET = {Part.TIMEZONE_HOUR: "CAST($1 // 60 AS BIGINT)", Part.TIMEZONE_MINUTE: "CAST($1 % 60 AS BIGINT)"}
_EXTRACTABLE = [part for part in Part if part not in (Part.MILLISECOND, Part.MICROSECOND)]


@function("DATE_PART", UNBOUND, temporal)
def date_part(call: Call, part: exp.Expr, value: BoundExpr) -> BoundExpr:
    return _extract(call, part_of(call, part, _EXTRACTABLE), value)


@function("YEAR, YEAROFWEEK, YEAROFWEEKISO, QUARTER, MONTH, WEEK, WEEKOFYEAR, WEEKISO", dated)
@function("DAY, DAYOFMONTH, DAYOFWEEK, DAYOFWEEKISO, DAYOFYEAR", dated)
@function("HOUR, MINUTE, SECOND", temporal)
def named_part(call: Call, value: BoundExpr) -> BoundExpr:
    return _extract(call, PARTS[call.name], value)


@function("DAYNAME, MONTHNAME", dated)
def short_name(call: Call, value: BoundExpr) -> BoundExpr:
    code = "%a" if call.name == "DAYNAME" else "%b"
    return BoundExpr(sql.call("strftime", zones.date_of(call.context, value), code), SqlType(Kind.TEXT, length=3))


def _extract(call: Call, part: Part, value: BoundExpr) -> BoundExpr:
    context, is_zoned = call.context, value.kind in zones.ZONED_KINDS
    check_fits(call, part, value)
    if (part in _OF_OFFSET and not is_zoned) or (part in _FINE_EPOCHS and value.kind is Kind.DATE):
        raise wrong_part(call, part, value)
    wall = value.tree if value.kind is Kind.DATE else zones.wall_of(context, value)
    if part in _NATIVE:
        return BoundExpr(sql.call(_NATIVE[part], wall), BIGINT)
    if part in _BY_SETTINGS:
        return BoundExpr(_BY_SETTINGS[part](call, zones.date_of(context, value)), BIGINT)
    if part in _OF_OFFSET:
        return BoundExpr(sql.template(_OF_OFFSET[part], zones.offset_of(context, value)), BIGINT)
    if part is Part.NANOSECOND:
        fraction = sql.template("microsecond($1) % 1000000 * 1000 + $2", wall, nanos_past(value))
        return BoundExpr(share_operands(fraction, [value.tree]), BIGINT)
    if part is Part.EPOCH_NANOSECOND:
        return BoundExpr(epoch_nanoseconds(context, value), INT)
    microseconds = sql.call("epoch_us", zones.utc_of(value) if is_zoned else wall)
    return BoundExpr(floor_divided(microseconds, _MICROSECONDS_IN[part]), BIGINT)
