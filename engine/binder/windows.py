"""The OVER clause."""

from sqlglot import exp

from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.ordering import sort_keys
from snowpond.engine.binder.scope import Scope
from snowpond.engine.conversions.comparing import comparable
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import only


def over(function: sql.Tree, window: exp.Window, scope: Scope) -> sql.Tree:
    only(window, "this", "partition_by", "order", "over")
    partitions = [bind(node, scope) for node in window.args.get("partition_by") or ()]
    order = window.args.get("order")
    return exp.Window(
        this=function,
        partition_by=[comparable(scope.context, [value], ordered=False)[0] for value in partitions],
        order=order and exp.Order(expressions=sort_keys(order, scope)),
        over="OVER",
    )
