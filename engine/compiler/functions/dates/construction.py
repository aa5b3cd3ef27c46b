"""Dates and times from their parts. A part that is out of range carries over into the next."""

from snowpond.engine.base.types import DATE, TIME, TIMESTAMP_LTZ, TIMESTAMP_NTZ, TIMESTAMP_TZ, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import floor_divided, keeping_nanos, split, with_nanos
from snowpond.engine.compiler.conversions.datetimes.settings import mapped_timestamp
from snowpond.engine.compiler.functions.dates.arithmetic import whole
from snowpond.engine.compiler.functions.dates.conversion import time_zone
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_TIMESTAMPS = {"": None, "NTZ": TIMESTAMP_NTZ, "LTZ": TIMESTAMP_LTZ, "TZ": TIMESTAMP_TZ}


def _names(*types: str) -> str:
    return ", ".join(name for type_ in types for name in (f"{type_}_FROM_PARTS", f"{type_.replace('_', '')}FROMPARTS"))


@function(_names("DATE"), whole)
def date_from_parts(call: Call, year: BoundExpr, month: BoundExpr, day: BoundExpr) -> BoundExpr:
    text = "CAST(make_date($1, 1, 1) + to_months(CAST($2 AS INTEGER) - 1) AS DATE) + (CAST($3 AS INTEGER) - 1)"
    return BoundExpr(sql.template(text, year.tree, month.tree, day.tree), DATE)


@function(_names("TIME"), whole)
def time_from_parts(
    call: Call, hour: BoundExpr, minute: BoundExpr, second: BoundExpr, nanoseconds: BoundExpr | None = None
) -> BoundExpr:
    time = sql.template("make_time(0, 0, 0) + $1", _since_midnight(hour, minute, second, nanoseconds))
    return _with_last_digits(BoundExpr(time, TIME), nanoseconds)


@function(_names("TIMESTAMP", "TIMESTAMP_NTZ"), DATE, TIME)
def timestamp_from_date_and_time(call: Call, day: BoundExpr, time: BoundExpr) -> BoundExpr:
    return keeping_nanos(time, lambda time: BoundExpr(sql.template("$1 + $2", day.tree, time.tree), TIMESTAMP_NTZ))


@function(_names("TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"), *[whole] * 7, time_zone)
def timestamp_from_parts(
    call: Call,
    year: BoundExpr,
    month: BoundExpr,
    day: BoundExpr,
    hour: BoundExpr,
    minute: BoundExpr,
    second: BoundExpr,
    nanoseconds: BoundExpr | None = None,
    zone: BoundExpr | None = None,
) -> BoundExpr:
    variant = call.name.replace("_", "").removeprefix("TIMESTAMP").removesuffix("FROMPARTS")
    type_ = _TIMESTAMPS[variant] or mapped_timestamp(call.context)
    if zone and type_.kind is not Kind.TIMESTAMP_TZ:
        raise call.bad_types(year, month, day, hour, minute, second, *filter(None, (nanoseconds, zone)))
    midnight = date_from_parts(call, year, month, day).tree
    wall = sql.template("$1 + $2", midnight, _since_midnight(hour, minute, second, nanoseconds))
    tree = zones.from_wall(wall, type_.kind, zone.tree if zone else zones.session_zone(call.context))
    return _with_last_digits(BoundExpr(tree, type_), nanoseconds)


def _with_last_digits(micros: BoundExpr, nanoseconds: BoundExpr | None) -> BoundExpr:
    if nanoseconds is None or (isinstance(nanoseconds.literal, int) and nanoseconds.literal % 1000 == 0):
        return micros
    return with_nanos(micros, split(nanoseconds.tree)[1], nanoseconds.tree)


def _since_midnight(hour: BoundExpr, minute: BoundExpr, second: BoundExpr, nanoseconds: BoundExpr | None) -> sql.Tree:
    return sql.template(
        "to_microseconds(((CAST($1 AS BIGINT) * 60 + $2) * 60 + $3) * 1000000 + $4)",
        *(hour.tree, minute.tree, second.tree, floor_divided(nanoseconds.tree, 1000) if nanoseconds else 0),
    )
