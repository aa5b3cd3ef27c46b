"""A value from another row of the partition."""

from sqlglot import exp

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.typed import Typed, literal
from snowpond.engine.binder.windows import WHOLE_PARTITION
from snowpond.engine.conversions.rules import unified
from snowpond.engine.duck import sql
from snowpond.engine.functions.table import ANY, Role, function
from snowpond.engine.types import BIGINT


@function("LAG, LEAD", ANY, BIGINT, ANY, role=Role.WINDOW, clauses={"IGNORE NULLS"})
def shifted(call: Call, value: Typed, offset: Typed | None = None, default: Typed | None = None) -> Typed:
    value, default = unified(call.context, [value, default or literal(None)])
    node = exp.Lag if call.name == "LAG" else exp.Lead
    tree = node(this=value.exact(), offset=(offset or literal(1)).tree, default=default.exact())
    return Typed(call.ordered_window(_skipping_nulls(call, tree)), value.type)


@function("FIRST_VALUE, LAST_VALUE", ANY, role=Role.WINDOW, clauses={"IGNORE NULLS"})
def edge_value(call: Call, value: Typed) -> Typed:
    tree = (exp.FirstValue if call.name == "FIRST_VALUE" else exp.LastValue)(this=value.tree)
    return Typed(call.ordered_window(_skipping_nulls(call, tree), WHOLE_PARTITION), value.type)


def _skipping_nulls(call: Call, function: sql.Tree) -> sql.Tree:
    return exp.IgnoreNulls(this=function) if call.ignore_nulls else function
