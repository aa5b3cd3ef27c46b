"""A value from another row of the partition."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, FLOAT, NUMERIC_KINDS, TIMESTAMP_KINDS, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, FunctionKind, function
from snowpond.engine.compiler.binder.windows import ROWS_SO_FAR, ROWS_TO_COME, WHOLE_PARTITION
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.conversions.rules import unified
from snowpond.engine.compiler.conversions.temporal import epoch_nanoseconds
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql


@function("LAG, LEAD", ANY, BIGINT, ANY, role=FunctionKind.WINDOW, clauses={"IGNORE NULLS"})
def shifted(
    call: Call, value: BoundExpr, offset: BoundExpr | None = None, default: BoundExpr | None = None
) -> BoundExpr:
    value, default = unified(call.context, [value, default or literal(None)])
    node = exp.Lag if call.name == "LAG" else exp.Lead
    tree = node(this=value.exact(), offset=(offset or literal(1)).tree, default=default.exact())
    return BoundExpr(call.ordered_window.over(_skipping_nulls(call, tree)), value.type)


@function("FIRST_VALUE, LAST_VALUE", ANY, role=FunctionKind.WINDOW, clauses={"IGNORE NULLS"})
def edge_value(call: Call, value: BoundExpr) -> BoundExpr:
    tree = (exp.FirstValue if call.name == "FIRST_VALUE" else exp.LastValue)(this=value.tree)
    return BoundExpr(call.ordered_window.over(_skipping_nulls(call, tree), WHOLE_PARTITION), value.type)


@function("NTH_VALUE", ANY, BIGINT, role=FunctionKind.WINDOW, clauses={"IGNORE NULLS", "FROM LAST"})
def nth_value(call: Call, value: BoundExpr, n: BoundExpr) -> BoundExpr:
    if n.is_literal and (n.literal is None or n.literal < 1):
        raise invalid("The position given to NTH_VALUE must be 1 or more", Condition.INVALID_ARGUMENT)
    window = call.ordered_window.backwards() if call.from_last else call.ordered_window
    tree = _skipping_nulls(call, exp.NthValue(this=value.tree, offset=n.tree))
    return BoundExpr(window.over(tree, WHOLE_PARTITION), value.type)


@function("INTERPOLATE_FFILL, INTERPOLATE_BFILL", ANY, role=FunctionKind.WINDOW)
def filled(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(_nearest(call, value.tree, before=call.name == "INTERPOLATE_FFILL"), value.type)


@function("INTERPOLATE_LINEAR", NUMERIC, role=FunctionKind.WINDOW)
def interpolated(call: Call, value: BoundExpr) -> BoundExpr:
    axis, *others = call.ordered_window.ordered_by
    if others or axis.kind not in {*NUMERIC_KINDS, *TIMESTAMP_KINDS, Kind.DATE}:
        raise invalid(f"{call.name} must be ordered by one number, date or timestamp", Condition.TYPE_MISMATCH)
    if axis.type.nanos:  # a double could not tell them apart
        x = epoch_nanoseconds(call.context, axis)
    else:
        [key] = comparable(call.context, [axis], ordered=True)
        x = sql.cast(key if axis.kind in NUMERIC_KINDS else sql.call("epoch_us", key), FLOAT)
    known_x = sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", value.tree, x)
    x0, x1, y0, y1 = (_nearest(call, tree, before=side) for tree in (known_x, value.tree) for side in (True, False))
    rise = sql.template(
        "($y1 - $y0) * CAST($x - $x0 AS DOUBLE) / nullif($x1 - $x0, 0)", x=x, x0=x0, x1=x1, y0=y0, y1=y1
    )
    between = sql.cast(sql.template("$1 + $2", y0, rise), value.type)
    return BoundExpr(sql.call("coalesce", value.exact(), between), value.type)


def _nearest(call: Call, tree: sql.Tree, *, before: bool) -> sql.Tree:
    """The value in this row, or else in the nearest one that has any."""
    edge = (exp.LastValue if before else exp.FirstValue)(this=tree)
    return call.unframed_window.over(exp.IgnoreNulls(this=edge), ROWS_SO_FAR if before else ROWS_TO_COME)


def _skipping_nulls(call: Call, function: sql.Tree) -> sql.Tree:
    return exp.IgnoreNulls(this=function) if call.ignore_nulls else function
