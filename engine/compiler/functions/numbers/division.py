"""Exact division. A quotient of NUMBERs has a fixed scale, and its last digit is rounded half away from zero.

DuckDB divides in floating point, which is quick and nearly always gives the same digits. The test for that is to
nudge the quotient up and down by more than its error: if both round alike, that is the answer. The rest (halves, and
quotients of over 14 digits) are divided as integers.
"""

from decimal import Decimal

from snowpond.engine.base.types import BIGINT_DIGITS, FLOAT, MAX_PRECISION, Kind, number
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.functions.numbers.arithmetic import USUAL_SCALE
from snowpond.engine.compiler.functions.numbers.operands import in_python, leading_digits, operands
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql

_ADDED_SCALE = 6
_FLOAT_ERROR = 2e-15
_QUOTIENT = """
    CASE WHEN round($1 / $2 * $low) = round($1 / $2 * $high) THEN CAST($1 / $2 AS DECIMAL(18, {scale}))
         ELSE CAST(CAST(
             CAST(replace(CAST(CAST($1 AS DECIMAL(38, {left})) AS VARCHAR), '.', '') AS HUGEINT) * $shift
             // CAST(replace(CAST(CAST($2 AS DECIMAL(38, {right})) AS VARCHAR), '.', '') AS HUGEINT)
         AS DECIMAL(38, 0)) * $unit AS DECIMAL(38, {scale})) END
"""


@function("/", ANY, ANY)
def divide(call: Call, left: BoundExpr, right: BoundExpr) -> BoundExpr:
    left, right = operands(call, left, right)
    if left.kind is Kind.FLOAT:
        return BoundExpr(sql.template("$1 / $2", left.tree, right.tree), FLOAT)
    scale = max(left.type.scale, min(left.type.scale + _ADDED_SCALE, USUAL_SCALE))
    leading = leading_digits(left) + right.type.scale
    type_ = number(leading + scale, scale)
    if scale > USUAL_SCALE or (leading + scale >= MAX_PRECISION and scale + right.type.scale > BIGINT_DIGITS):
        return BoundExpr(in_python(call, "divide", left, right, type_), type_)
    extended = scale + 1  # cut off after one more digit, a quotient still rounds as the whole of it would
    tree = sql.template(
        _QUOTIENT.format(scale=scale, left=left.type.scale, right=right.type.scale),
        left.tree,
        right.tree,
        low=10**scale * (1 - _FLOAT_ERROR),
        high=10**scale * (1 + _FLOAT_ERROR),
        shift=10 ** (extended - left.type.scale + right.type.scale),
        unit=Decimal(1).scaleb(-extended),
    )
    return BoundExpr(tree, type_)


@function("DIV0, DIV0NULL", ANY, ANY)
def divide_or_zero(call: Call, left: BoundExpr, right: BoundExpr) -> BoundExpr:
    left, right = operands(call, left, right)
    quotient = divide(call, left, BoundExpr(sql.call("nullif", right.tree, 0), right.type))
    by_nothing = "coalesce($2, 0) = 0" if call.name == "DIV0NULL" else "$2 = 0 AND $1 IS NOT NULL"
    zero = call.cast(literal(0), quotient.type)
    text = f"coalesce($3, CASE WHEN {by_nothing} THEN $4 END)"
    return BoundExpr(sql.template(text, left.tree, right.tree, quotient.tree, zero.tree), quotient.type)
