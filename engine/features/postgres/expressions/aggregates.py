"""STRING_AGG, BOOL_AND and BOOL_OR."""

from snowpond.engine.base.types import BOOLEAN, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import FunctionKind, function
from snowpond.engine.compiler.functions.aggregates.collections import listagg
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql


@function("STRING_AGG", TEXT, TEXT, role=FunctionKind.AGGREGATE, clauses={"DISTINCT", "WITHIN GROUP"})
def string_agg(call: Call, value: BoundExpr, delimiter: BoundExpr) -> BoundExpr:
    """LISTAGG, but NULL where there is nothing to join."""
    call.context.allow_postgres(call.name)
    joined = listagg(call, value, delimiter)
    call.within_group, call.distinct = None, False
    count = call.aggregate("count", value.tree)
    return BoundExpr(sql.template("CASE WHEN $1 > 0 THEN $2 END", count, joined.tree), joined.type)


@function("BOOL_AND, BOOL_OR", BOOLEAN, role=FunctionKind.AGGREGATE)
def all_or_any(call: Call, value: BoundExpr) -> BoundExpr:
    call.context.allow_postgres(call.name)
    return BoundExpr(call.aggregate(call.name.lower(), value.tree), BOOLEAN)
