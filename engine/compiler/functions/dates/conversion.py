"""TO_DATE, TO_TIME, TO_TIMESTAMP and their kin, TO_CHAR of dates and times, and time zones."""

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import (
    NUMERIC_KINDS,
    TEMPORAL_KINDS,
    TEXT,
    TIMESTAMP_KINDS,
    TIMESTAMP_LTZ,
    TIMESTAMP_NTZ,
    TIMESTAMP_TZ,
    TYPES_BY_NAME,
    Kind,
)
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.date_arguments import dated
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import keeping_nanos
from snowpond.engine.compiler.conversions.datetimes.reading import read
from snowpond.engine.compiler.conversions.datetimes.settings import mapped_timestamp
from snowpond.engine.compiler.conversions.datetimes.writing import write
from snowpond.engine.compiler.conversions.rules import cast, try_cast, with_room_for
from snowpond.engine.compiler.conversions.temporal import from_epoch
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.model.parameters import time_zone_named
from snowpond.engine.syntax.trees import data_type

_TARGETS = ("DATE", "TIME", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ")


@function(", ".join(("DATE", "TIME", *(f"{to}_{name}" for to in ("TO", "TRY_TO") for name in _TARGETS))), ANY, ANY)
def to_temporal(call: Call, value: BoundExpr, format_or_scale: BoundExpr | None = None) -> BoundExpr:
    context, name, trying = call.context, call.name.rpartition("TO_")[2], call.name.startswith("TRY_")
    target = mapped_timestamp(context) if name == "TIMESTAMP" else TYPES_BY_NAME[name]
    if format_or_scale is None:
        if call.name == "DATE" and value.kind is Kind.NUMBER:
            value = call.cast(value, TEXT)
        return try_cast(context, value, target) if trying else call.cast(value, target)
    if format_or_scale.kind is Kind.NUMBER and target.kind in TIMESTAMP_KINDS and not trying:
        scale = call.constant(format_or_scale)
        if scale not in range(10):
            raise invalid(f"Invalid scale {scale} for {call.name}: it must be from 0 to 9", Condition.INVALID_ARGUMENT)
        count = value if value.kind in NUMERIC_KINDS else call.apply("TO_NUMBER", value)
        return from_epoch(context, count, int(scale), target.kind)
    if not {value.kind, format_or_scale.kind} <= {Kind.TEXT, Kind.VARIANT, Kind.NULL}:
        raise call.bad_types(value, format_or_scale)
    text, format_ = call.coerce(value, TEXT), call.coerce(format_or_scale, TEXT)
    target = with_room_for(context, target, [text])
    return BoundExpr(read(context, text, target, format_, trying=trying), target)


@function("TO_CHAR, TO_VARCHAR", ANY, TEXT, when=lambda value, *format_: value.kind in TEMPORAL_KINDS)
def to_char(call: Call, value: BoundExpr, format_: BoundExpr | None = None) -> BoundExpr:
    return BoundExpr(write(call.context, value, format_), TEXT)


@expression_rule(exp.Cast, exp.TryCast, special_case=True)
def bind_cast_to_mapped_timestamp(node: exp.Cast, scope: Scope) -> BoundExpr | None:
    context, mapped = scope.context, mapped_timestamp(scope.context)
    if node.to.this is not exp.DType.TIMESTAMP or mapped == TIMESTAMP_NTZ:
        return None
    convert = try_cast if isinstance(node, exp.TryCast) else cast
    return convert(context, bind(node.this, scope), replace(data_type(node.to), kind=mapped.kind))


def time_zone(call: Call, name: BoundExpr) -> BoundExpr:
    """A name from the tz database, as DuckDB knows it."""
    text = call.coerce(name, TEXT)
    if isinstance(text.literal, str):
        return BoundExpr(sql.literal(_checked_zone(text.literal)), TEXT)
    return BoundExpr(call.python(_CHECK_ZONE, text.tree), TEXT)


@function("CONVERT_TIMEZONE", time_zone, ANY)
def in_time_zone(call: Call, zone: BoundExpr, value: BoundExpr) -> BoundExpr:
    instant = value if value.kind in zones.ZONED_KINDS else call.coerce(value, TIMESTAMP_LTZ)
    return keeping_nanos(
        instant, lambda at: BoundExpr(zones.from_utc(zones.utc_of(at), Kind.TIMESTAMP_TZ, zone.tree), TIMESTAMP_TZ)
    )


@function("CONVERT_TIMEZONE", time_zone, time_zone, dated)
def between_time_zones(call: Call, source: BoundExpr, target: BoundExpr, value: BoundExpr) -> BoundExpr:
    if value.kind is Kind.TIMESTAMP_TZ:  # it has a zone of its own
        raise call.bad_types(source, target, value)

    def converted(at: BoundExpr) -> BoundExpr:
        utc = zones.utc_in(source.tree, zones.wall_of(call.context, at))
        return BoundExpr(zones.wall_in(target.tree, utc), TIMESTAMP_NTZ)

    return keeping_nanos(value, converted)


@expression_rule(exp.AtTimeZone)
def bind_at_time_zone(node: exp.AtTimeZone, scope: Scope) -> BoundExpr:
    call = Call("AT TIME ZONE", scope, node)
    call.context.allow_postgres(call.name)
    value, zone = dated(call, bind(node.this, scope)), time_zone(call, bind(node.args["zone"], scope)).tree

    def converted(at: BoundExpr) -> BoundExpr:
        if at.kind in zones.ZONED_KINDS:
            return BoundExpr(zones.wall_in(zone, zones.utc_of(at)), TIMESTAMP_NTZ)
        return BoundExpr(zones.from_wall(zones.wall_of(call.context, at), Kind.TIMESTAMP_LTZ, zone), TIMESTAMP_LTZ)

    return keeping_nanos(value, converted)


def _checked_zone(name: str | None) -> str | None:
    if name is None:
        return None
    if known := time_zone_named(name):
        return known
    raise SqlError(f"Unknown timezone: '{name}'", Condition.UNKNOWN_TIME_ZONE)


_CHECK_ZONE = PythonFunction("checked_zone", _checked_zone, ("VARCHAR",), "VARCHAR")
