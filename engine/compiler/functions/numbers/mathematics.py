"""Powers, logarithms, trigonometry and the like. All but FACTORIAL and WIDTH_BUCKET work in FLOAT."""

from snowpond.engine.base.errors import Condition
from snowpond.engine.base.types import BIGINT, FLOAT, INT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import define, function
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.functions.strings.operands import checked
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_SAME_IN_DUCKDB = "ASINH ATAN CBRT COS COSH DEGREES EXP RADIANS SIN SINH TAN TANH"
_OUTSIDE_DOMAIN = {
    "SQRT": "$1 < 0",
    "LN": "$1 <= 0",
    "ACOS": "abs($1) > 1",
    "ASIN": "abs($1) > 1",
    "ACOSH": "$1 < 1",
    "ATANH": "abs($1) > 1",
}
_HAVERSINE = """
    2 * 6371 * asin(sqrt(
        pow(sin(radians($3 - $1) / 2), 2) + cos(radians($1)) * cos(radians($3)) * pow(sin(radians($4 - $2) / 2), 2)
    ))
"""
# Multiplying first keeps a value that lies exactly on a boundary from falling into the bucket before it.
_BUCKET = """
    CASE WHEN $2 = $3 THEN $5
         WHEN ($1 - $2) * sign($3 - $2) < 0 THEN 0 * $4
         WHEN ($1 - $3) * sign($3 - $2) >= 0 THEN $4 + 1
         ELSE CAST(floor(($1 - $2) * $4 / ($3 - $2)) AS BIGINT) + 1 END
"""

for _name in _SAME_IN_DUCKDB.split():
    define(_name, FLOAT, returns=FLOAT, sql=f"{_name.lower()}($1)")
define("PI", returns=FLOAT, sql="pi()")
define("COT", FLOAT, returns=FLOAT, sql="CASE WHEN $1 = 0 THEN CAST('inf' AS DOUBLE) ELSE cot($1) END")
define("SQUARE", FLOAT, returns=FLOAT, sql="pow($1, 2)")
define("ATAN2", FLOAT, FLOAT, returns=FLOAT, sql="atan2($1, $2)")
define("HAVERSINE", FLOAT, FLOAT, FLOAT, FLOAT, returns=FLOAT, sql=_HAVERSINE)


@function(", ".join(_OUTSIDE_DOMAIN), FLOAT)
def partial(call: Call, value: BoundExpr) -> BoundExpr:
    return _unless(call, f"{_OUTSIDE_DOMAIN[call.name]} AND NOT isnan($1)", f"{call.name.lower()}($1)", value)


@function("LOG", FLOAT)
def logarithm(call: Call, base: BoundExpr, value: BoundExpr) -> BoundExpr:
    return _unless(call, "$1 <= 0 OR $1 = 1 OR $2 <= 0", "log($1, $2)", base, value)


@function("POW, POWER", FLOAT)
def power(call: Call, base: BoundExpr, exponent: BoundExpr) -> BoundExpr:
    return _unless(call, "($1 < 0 AND $2 <> trunc($2)) OR ($1 = 0 AND $2 < 0)", "pow($1, $2)", base, exponent)


@function("FACTORIAL", BIGINT)
def factorial(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(
        sql.template("factorial(CAST($1 AS INT))", checked(value, 0, 33, "it is out of range, 0 to 33")), INT
    )


@function("WIDTH_BUCKET", NUMERIC, NUMERIC, NUMERIC, BIGINT)
def width_bucket(call: Call, value: BoundExpr, low: BoundExpr, high: BoundExpr, buckets: BoundExpr) -> BoundExpr:
    count = checked(buckets, 1, 2**53, "the number of buckets must be positive")
    failure = sql.fail(Condition.INVALID_ARGUMENT, "The bounds of WIDTH_BUCKET must not be equal")
    ends = (
        each.tree if each.type.scale or each.kind is FLOAT.kind else sql.cast(each.tree, INT)
        for each in (value, low, high)
    )
    return BoundExpr(sql.template(_BUCKET, *ends, count, failure), BIGINT)


def _unless(call: Call, undefined: str, result: str, *values: BoundExpr) -> BoundExpr:
    shown = [part for value in values for part in (",", value.tree)][1:]
    failure = sql.fail(Condition.OUT_OF_RANGE, f"Invalid floating point operation: {call.name.lower()}(", *shown, ")")
    text = f"CASE WHEN {undefined} THEN $failure ELSE {result} END"
    return BoundExpr(sql.template(text, *(value.tree for value in values), failure=failure), FLOAT)
