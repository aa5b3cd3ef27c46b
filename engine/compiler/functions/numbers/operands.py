"""What counts as a number where a function wants one, and exact arithmetic for what DuckDB's 128 bits cannot hold."""

from decimal import ROUND_HALF_UP, Context, Decimal

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import FLOAT, INT, MAX_PRECISION, NUMERIC_KINDS, TEXT, Kind, SqlType, number
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.conversions.rules import as_number
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

EXACT = Context(prec=4 * MAX_PRECISION, rounding=ROUND_HALF_UP)
"""Enough digits that no product or quotient of two NUMBERs is rounded twice."""


def NUMERIC(call: Call, value: BoundExpr) -> BoundExpr:
    """A parameter that is a NUMBER or a FLOAT. A string constant is the number that it spells."""
    value = as_number(value)
    if value.kind is Kind.NULL:
        return call.cast(value, INT)
    if value.kind in (Kind.TEXT, Kind.VARIANT):
        return call.cast(value, FLOAT)
    if value.kind not in NUMERIC_KINDS:
        raise call.bad_types(value)
    return value


def operands(call: Call, left: BoundExpr, right: BoundExpr) -> tuple[BoundExpr, BoundExpr]:
    """Two NUMBERs or two FLOATs."""
    if not {left.kind, right.kind} <= {*NUMERIC_KINDS, Kind.TEXT, Kind.VARIANT, Kind.NULL}:
        raise call.bad_types(left, right)
    left, right = (
        call.cast(value, other.type.unbounded())
        if value.kind is Kind.NULL and other.kind in NUMERIC_KINDS
        else NUMERIC(call, value)
        for value, other in ((left, right), (right, left))
    )
    return (left, right) if left.kind is right.kind else (call.cast(left, FLOAT), call.cast(right, FLOAT))


def leading_digits(value: BoundExpr) -> int:
    return value.type.precision - value.type.scale


def result_type(leading: int, scale: int, *values: BoundExpr) -> SqlType:
    return number(max(leading + scale, 1), scale, integer=all(value.type.integer for value in values))


def as_text(value: BoundExpr) -> sql.Tree:
    return sql.cast(value.exact(), TEXT)


def in_python(call: Call, operator: str, left: BoundExpr, right: BoundExpr, result: SqlType) -> sql.Tree:
    """`operator` is a method of `decimal.Context`."""
    return sql.cast(call.python(_calculate, operator, as_text(left), as_text(right), result.scale), result)


@callback("VARCHAR", "VARCHAR", "VARCHAR", "INTEGER", returns="VARCHAR")
def _calculate(operator: str, left: str, right: str, scale: int) -> str:
    if operator != "multiply" and not Decimal(right):
        raise invalid("Division by zero", Condition.DIVISION_BY_ZERO)
    result = getattr(EXACT, operator)(Decimal(left), Decimal(right))
    return f"{EXACT.quantize(result, Decimal(1).scaleb(-scale)):f}"
