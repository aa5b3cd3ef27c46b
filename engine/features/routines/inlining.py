"""Puts a call's arguments into the body of a function in SQL.

An argument's tree stands wherever the body names it. That would change the value of a volatile one that is named twice,
and of one that depends on the caller's other rows if it lands in the body's query.
"""

from collections.abc import Callable, Sequence

from sqlglot import exp

from snowpond.engine.base.errors import unsupported
from snowpond.engine.compiler.binder.split_selects import own_nodes
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import is_aggregate
from snowpond.engine.duck.subexpressions import COMPUTE_APART, share_operands
from snowpond.engine.features.routines.routine import UserFunction


def inlined(
    function: UserFunction, arguments: Sequence[BoundExpr], body: Callable[[Sequence[BoundExpr]], BoundExpr]
) -> BoundExpr:
    if not any(_is_unsafe_to_inline(value.tree) for value in arguments):
        return body(arguments)
    row = f"arguments{function.id}"
    stand_ins = [
        BoundExpr(sql.column(f"a{place}", row), value.type)
        if _is_unsafe_to_inline(value.tree) or value.tree.find(exp.Select)
        else value
        for place, value in enumerate(arguments)
    ]
    held = {new.tree: sql.operand(old.tree) for new, old in zip(stand_ins, arguments, strict=True) if new is not old}
    value = body(stand_ins)
    if any(column.table == row for query in value.tree.find_all(exp.Select) for column in query.find_all(exp.Column)):
        refuse_unsafe_in_query(function, arguments)
        return body(arguments)
    return BoundExpr(share_operands(sql.replaced(value.tree, held.get), held.values()), value.type)


def refuse_unsafe_in_query(function: UserFunction, arguments: Sequence[BoundExpr]) -> None:
    """Refuses arguments whose value would change inside the query that the function's body holds.

    Calls of users' functions are let through: all are VOLATILE by default, and few vary.
    """
    trees = (sql.replaced(without_callouts(value.tree, volatile_too=True), _without_query) for value in arguments)
    if any(map(_is_unsafe_to_inline, trees)):
        what = f"A random value, sequence, aggregate or window as an argument of {function.name}, which holds a query,"
        raise unsupported(what, COMPUTE_APART)


def _is_unsafe_to_inline(tree: sql.Tree) -> bool:
    return sql.is_volatile(tree) or any(is_aggregate(node) or isinstance(node, exp.Window) for node in own_nodes(tree))


def _without_query(node: sql.Tree) -> sql.Tree | None:
    return exp.Null() if isinstance(node, exp.Select) else None
