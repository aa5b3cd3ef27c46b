"""Conversions to and from dates, times and timestamps."""

from snowpond.engine.base.data import replace
from snowpond.engine.base.types import MICROSECOND_DIGITS, NUMERIC_KINDS, TEMPORAL_KINDS, TIMESTAMP_KINDS, Kind, SqlType
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.fractions import (
    keeping_nanos,
    nanos_past,
    split,
    to_microsecond,
    with_nanos,
)
from snowpond.engine.compiler.conversions.datetimes.reading import read
from snowpond.engine.compiler.conversions.datetimes.writing import write
from snowpond.engine.compiler.conversions.datetimes.zones import ZONED_KINDS
from snowpond.engine.compiler.conversions.rules import conversion
from snowpond.engine.compiler.conversions.text import within_length
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.lambdas import let
from snowpond.engine.duck.subexpressions import share_operands


@conversion({Kind.TEXT}, TEMPORAL_KINDS)
def from_text(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_precision(context, read(context, value, target, trying=trying), target)


@conversion(TEMPORAL_KINDS, {Kind.TEXT})
def to_text(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_length(write(context, value), target, trying)


@conversion({Kind.DATE}, TIMESTAMP_KINDS)
@conversion({Kind.TIME}, {Kind.TIME})
@conversion(TIMESTAMP_KINDS, TEMPORAL_KINDS)
def between_kinds(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    zone = zones.session_zone(context)

    def converted(value: BoundExpr) -> BoundExpr:
        if value.kind is target.kind:
            return value
        if {value.kind, target.kind} == ZONED_KINDS:
            return BoundExpr(zones.from_utc(zones.utc_of(value), target.kind, zone), SqlType(target.kind, 9))
        return BoundExpr(zones.from_wall(zones.wall_of(context, value), target.kind, zone), SqlType(target.kind, 9))

    if target.kind is Kind.DATE:
        return converted(value).tree
    return fitted(context, value if value.kind is target.kind else keeping_nanos(value, converted), target)


@conversion(NUMERIC_KINDS, TIMESTAMP_KINDS)
def from_seconds(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return fitted(context, from_epoch(context, value, 0, target.kind), target)


def from_epoch(context: Context, count: BoundExpr, scale: int, kind: Kind) -> BoundExpr:
    """`count` is in seconds times ten to the `scale`."""

    def at(microseconds: sql.Tree) -> BoundExpr:
        utc = sql.template("make_timestamp(CAST($1 AS BIGINT))", microseconds)
        tree = zones.from_utc(utc, kind, zones.session_zone(context)) if kind in ZONED_KINDS else utc
        return BoundExpr(tree, SqlType(kind, 9))

    if count.kind is Kind.FLOAT:
        return at(sql.template("$1 * $2", count.tree, 10.0 ** (MICROSECOND_DIGITS - scale)))
    if count.type.scale == 0 and scale <= MICROSECOND_DIGITS:
        return at(sql.template("CAST($1 AS BIGINT) * $2", count.tree, 10 ** (MICROSECOND_DIGITS - scale)))
    total = sql.template("CAST(CAST($1 AS DECIMAL(38, 9)) * $2 AS HUGEINT)", count.tree, 10 ** (9 - scale))
    micros, nanos = split(count.tree if count.type.narrow and scale == 9 else total)
    return with_nanos(at(micros), nanos, count.tree) if scale + count.type.scale > MICROSECOND_DIGITS else at(micros)


def epoch_nanoseconds(context: Context, value: BoundExpr) -> sql.Tree:
    """As an INT. A value that has no zone is taken for one in UTC."""
    utc = zones.utc_of(value) if value.kind in ZONED_KINDS else zones.wall_of(context, value)
    total = sql.template("CAST(epoch_us($1) AS DECIMAL(38, 0)) * 1000", utc)
    return (
        share_operands(sql.template("$1 + $2", total, nanos_past(value)), [value.tree]) if value.type.nanos else total
    )


def fitted(context: Context, value: BoundExpr, target: SqlType) -> sql.Tree:
    """A value of the target's kind, with the target's digits and in its form."""
    if not target.allows_nanos:
        value = to_microsecond(value)
    type_ = replace(target, nanos=value.type.nanos)
    return nanoseconds.held_as(within_precision(context, value.tree, type_), type_, target)


def within_precision(context: Context, tree: sql.Tree, target: SqlType) -> sql.Tree:
    """`tree`, which is in the target's form, without the digits of a second that the target has no room for."""
    value, digits = BoundExpr(tree, target), target.precision
    if target.nanos and digits < 9:
        micros = to_microsecond(value)
        micros = BoundExpr(within_precision(context, micros.tree, micros.type), micros.type)
        return with_nanos(micros, sql.template("$1 // $2 * $2", nanos_past(value), 10 ** (9 - digits)), tree).tree
    if target.kind is Kind.DATE or digits >= MICROSECOND_DIGITS:
        return tree
    return truncated(context, value, 10 ** (MICROSECOND_DIGITS - digits))


def truncated(context: Context, value: BoundExpr, step: int) -> sql.Tree:
    """Back to where the wall clock last showed a whole multiple of `step` microseconds."""

    def build(tree: sql.Tree) -> sql.Tree:
        same = BoundExpr(tree, value.type)
        excess = sql.template("(epoch_us($1) % $2 + $2) % $2", zones.wall_of(context, same), step)
        return moved(same, sql.template("to_microseconds(-$1)", excess))

    return let(build, value.tree)


def moved(value: BoundExpr, interval: sql.Tree) -> sql.Tree:
    """A TIMESTAMP_TZ keeps its offset. For a TIMESTAMP_LTZ, the interval must be of hours or less."""
    if value.kind is Kind.TIMESTAMP_LTZ:
        return zones.from_utc(sql.template("$1 + $2", zones.utc_of(value), interval), value.kind, zones.UTC)
    if value.kind is not Kind.TIMESTAMP_TZ:
        return sql.template("$1 + $2", value.tree, interval)

    def build(tree: sql.Tree, interval: sql.Tree) -> sql.Tree:
        minutes = sql.call("struct_extract", tree, "minutes")
        wall = sql.template("struct_extract($1, 'utc') + to_minutes($2) + $3", tree, minutes, interval)
        return zones.from_wall_at(wall, minutes, value.kind)

    return let(build, value.tree, interval)
