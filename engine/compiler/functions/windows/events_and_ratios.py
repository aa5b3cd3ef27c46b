"""Events counted so far, and shares of a total."""

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.types import BIGINT, BOOLEAN
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, FunctionKind, function
from snowpond.engine.compiler.binder.windows import ROWS_SO_FAR
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.functions.aggregates.general import as_sum_of
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql


@function("CONDITIONAL_TRUE_EVENT", BOOLEAN, role=FunctionKind.WINDOW)
def true_events(call: Call, happened: BoundExpr) -> BoundExpr:
    events = sql.call("count", sql.case([(happened.tree, exp.true())]))
    return BoundExpr(call.unframed_window.over(events, ROWS_SO_FAR), BIGINT)


@function("CONDITIONAL_CHANGE_EVENT", ANY, role=FunctionKind.WINDOW)
def change_events(call: Call, value: BoundExpr) -> BoundExpr:
    [key] = comparable(call.context, [value], ordered=False)
    changed = sql.template("$1 <> $2", key, call.unframed_window.over(exp.Lag(this=key)))
    return true_events(call, BoundExpr(changed, BOOLEAN))


@function("RATIO_TO_REPORT", NUMERIC, role=FunctionKind.WINDOW)
def ratio_to_report(call: Call, value: BoundExpr) -> BoundExpr:
    window = call.unframed_window if call.over.order else call.over
    total = as_sum_of(value, replace(window, order=()).over(sql.call("sum", value.tree)))
    return call.apply("/", value, BoundExpr(sql.call("nullif", total.tree, 0), total.type))
