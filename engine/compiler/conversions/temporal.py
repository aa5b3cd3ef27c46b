"""Conversions to and from dates, times and timestamps."""

from snowpond.engine.base.types import NUMERIC_KINDS, TEMPORAL_KINDS, TIMESTAMP_KINDS, Kind, SqlType
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.reading import read
from snowpond.engine.compiler.conversions.datetimes.writing import write
from snowpond.engine.compiler.conversions.datetimes.zones import ZONED_KINDS
from snowpond.engine.compiler.conversions.rules import conversion
from snowpond.engine.compiler.conversions.text import within_length
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let

STORED_DIGITS = 6
"""Of a second."""


@conversion({Kind.TEXT}, TEMPORAL_KINDS)
def from_text(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_precision(context, read(context, value, target.kind, trying=trying), target)


@conversion(TEMPORAL_KINDS, {Kind.TEXT})
def to_text(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_length(write(context, value), target, trying)


@conversion({Kind.DATE}, TIMESTAMP_KINDS)
@conversion({Kind.TIME}, {Kind.TIME})
@conversion(TIMESTAMP_KINDS, TEMPORAL_KINDS)
def between_kinds(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    zone = zones.session_zone(context)
    if value.kind is target.kind:
        tree = value.tree
    elif {value.kind, target.kind} == ZONED_KINDS:
        tree = zones.from_utc(zones.utc_of(value), target.kind, zone)
    else:
        tree = zones.from_wall(zones.wall_of(context, value), target.kind, zone)
    return within_precision(context, tree, target)


@conversion(NUMERIC_KINDS, TIMESTAMP_KINDS)
def from_seconds(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_precision(context, from_epoch(context, value, 0, target.kind), target)


def from_epoch(context: Context, count: BoundExpr, scale: int, kind: Kind) -> sql.Tree:
    """`count` is in seconds times ten to the `scale`."""
    nanoseconds = sql.template("CAST(CAST($1 AS DECIMAL(38, 9)) * $2 AS HUGEINT)", count.tree, 10 ** (9 - scale))
    if count.kind is Kind.FLOAT:
        microseconds = sql.template("$1 * $2", count.tree, 10.0 ** (STORED_DIGITS - scale))
    elif count.type.scale == 0 and scale <= STORED_DIGITS:
        microseconds = sql.template("CAST($1 AS BIGINT) * $2", count.tree, 10 ** (STORED_DIGITS - scale))
    else:
        microseconds = floor_divided(nanoseconds, 1000)
    utc = sql.template("make_timestamp(CAST($1 AS BIGINT))", microseconds)
    return zones.from_utc(utc, kind, zones.session_zone(context)) if kind in ZONED_KINDS else utc


def within_precision(context: Context, tree: sql.Tree, target: SqlType) -> sql.Tree:
    """`tree`, without the digits of a second that the target has no room for."""
    if target.kind is Kind.DATE or target.precision >= STORED_DIGITS:
        return tree
    return truncated(context, BoundExpr(tree, target), 10 ** (STORED_DIGITS - target.precision))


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


def floor_divided(dividend: sql.Tree, divisor: sql.Tree | int) -> sql.Tree:
    """DuckDB's `//` rounds towards zero, which is wrong before 1970."""
    return sql.template("($1 - ($1 % $2 + $2) % $2) // $2", dividend, divisor)
