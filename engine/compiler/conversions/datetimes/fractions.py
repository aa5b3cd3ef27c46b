"""Lets code that knows only microseconds work on a time that has nanoseconds: see `duck/nanoseconds.py`."""

from collections.abc import Callable

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.subexpressions import share_operands


def to_microsecond(value: BoundExpr) -> BoundExpr:
    """The value, cut after the sixth digit."""
    if not value.type.nanos:
        return value
    return BoundExpr(nanoseconds.micros_of(value.tree, value.type), replace(value.type, nanos=False))


def nanos_past(value: BoundExpr) -> sql.Tree:
    """What `to_microsecond` cuts."""
    return nanoseconds.nanos_of(value.tree, value.type)


def with_nanos(micros: BoundExpr, nanos: sql.Tree, *operands: sql.Tree) -> BoundExpr:
    """Both parts were computed from `operands`, which are evaluated once."""
    return BoundExpr(share_operands(nanoseconds.joined(micros.tree, nanos), operands), replace(micros.type, nanos=True))


def keeping_nanos(value: BoundExpr, change: Callable[[BoundExpr], BoundExpr]) -> BoundExpr:
    """`change(value)`, for one that moves a time by whole microseconds."""
    if not value.type.nanos:
        return change(value)
    return with_nanos(change(to_microsecond(value)), nanos_past(value), value.tree)


def floor_divided(dividend: sql.Tree, divisor: sql.Tree | int) -> sql.Tree:
    """DuckDB's `//` rounds towards zero, which is wrong before 1970."""
    return sql.template("($1 - ($1 % $2 + $2) % $2) // $2", dividend, divisor)


def split(count: sql.Tree) -> tuple[sql.Tree, sql.Tree]:
    """A number of nanoseconds, as whole microseconds and the rest."""
    micros = sql.template("CAST($1 AS BIGINT)", floor_divided(count, 1000))
    return micros, sql.template("($1 % 1000 + 1000) % 1000", count)
