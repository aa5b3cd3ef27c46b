"""Aggregates of booleans, bits and hashes."""

from snowpond.engine.base.types import BIGINT, BOOLEAN, INT, number
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, FunctionKind, function
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_BITWISE = {
    spelling.format(operator): f"bit_{operator.lower()}"
    for operator in ("AND", "OR", "XOR")
    for spelling in ("BIT{}_AGG", "BIT{}AGG", "BIT_{}_AGG", "BIT_{}AGG")
}


@function("BOOLAND_AGG, BOOLOR_AGG", BOOLEAN, role=FunctionKind.AGGREGATE)
def all_or_any(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(call.aggregate("bool_and" if call.name == "BOOLAND_AGG" else "bool_or", value.tree), BOOLEAN)


@function("BOOLXOR_AGG", BOOLEAN, role=FunctionKind.AGGREGATE)
def exactly_one(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.template("$1 = 1", call.aggregate("sum", sql.cast(value.tree, BIGINT))), BOOLEAN)


@function(", ".join(_BITWISE), NUMERIC, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def bitwise(call: Call, value: BoundExpr) -> BoundExpr:
    call.refuse_frames()
    bits = sql.template("CAST($1 AS HUGEINT)", call.cast(value, INT).tree)
    return BoundExpr(sql.cast(call.aggregate(_BITWISE[call.name], bits), INT), INT)


@function("HASH_AGG", ANY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def hash_of_rows(call: Call, first: BoundExpr, *others: BoundExpr) -> BoundExpr:
    """The sum of the rows' hashes, which does not depend on their order, wrapped to 64 bits."""
    call.refuse_frames()
    summed = call.aggregate("sum", sql.call("hash", call.apply("HASH", first, *others).tree))
    wrapped = sql.template("coalesce(($1 + $2) % (2 * $2) - $2, 0)", summed, 2**63)
    return BoundExpr(wrapped, number(19, integer=True))
