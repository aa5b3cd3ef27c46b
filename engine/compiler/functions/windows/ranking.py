"""A row's place in its partition."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, FLOAT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import FunctionKind, function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql


@function("ROW_NUMBER, RANK, DENSE_RANK", role=FunctionKind.WINDOW)
def rank(call: Call) -> BoundExpr:
    return BoundExpr(call.ordered_window.over(sql.call(call.name.lower())), BIGINT)


@function("PERCENT_RANK, CUME_DIST", role=FunctionKind.WINDOW)
def relative_rank(call: Call) -> BoundExpr:
    return BoundExpr(call.ordered_window.over(sql.call(call.name.lower())), FLOAT)


@function("NTILE", BIGINT, role=FunctionKind.WINDOW)
def ntile(call: Call, buckets: BoundExpr) -> BoundExpr:
    count = call.constant(buckets)
    if count is None or count < 1:
        raise invalid("The argument of NTILE must be a positive constant", Condition.INVALID_ARGUMENT)
    return BoundExpr(call.ordered_window.over(sql.call("ntile", count)), BIGINT)
