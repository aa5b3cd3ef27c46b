"""Puts a call's arguments into the body of a function in SQL.

An argument's tree stands wherever the body names it. That would change the value of a volatile one that is named twice,
and of one that depends on the caller's other rows if it lands in the body's query.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from sqlglot import exp

from snowpond.engine.base.errors import unsupported
from snowpond.engine.compiler.binder.layers import is_aggregate, own_nodes
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.features.routines.routine import UserFunction


def inlined(function: UserFunction, arguments: Sequence[Typed], body: Callable[[Sequence[Typed]], Typed]) -> Typed:
    if not any(_is_delicate(value.tree) for value in arguments):
        return body(arguments)
    row = f"arguments{function.id}"
    stand_ins = [
        Typed(sql.column(f"a{place}", row), value.type)
        if _is_delicate(value.tree) or value.tree.find(exp.Select)
        else value
        for place, value in enumerate(arguments)
    ]
    held = {new.tree: old.tree for new, old in zip(stand_ins, arguments, strict=True) if new is not old}
    value = body(stand_ins)
    mentions = Counter[sql.Tree](value.tree.find_all(exp.Column))
    queries = list(value.tree.find_all(exp.Select))
    is_in_query = any(column.table == row for query in queries for column in query.find_all(exp.Column))
    is_repeated = any(mentions[stand_in] > 1 and sql.is_volatile(tree) for stand_in, tree in held.items())
    if is_in_query or (is_repeated and queries):  # DuckDB allows no query in a lambda
        refuse_unsteady(function, arguments)
        return body(arguments)
    tree = _through_lambda(value.tree, row, held) if is_repeated else sql.replaced(value.tree, _operands(held).get)
    return Typed(tree, value.type)


def refuse_unsteady(function: UserFunction, arguments: Sequence[Typed]) -> None:
    """For a body that is a query. Users' functions pass: all are VOLATILE by default, and few vary."""
    trees = (sql.replaced(without_callouts(value.tree, volatile_too=True), _without_query) for value in arguments)
    if any(map(_is_delicate, trees)):
        what = f"A random value, sequence, aggregate or window as an argument of {function.name}, which holds a query,"
        raise unsupported(what, hint="Compute it in a subquery in FROM, and pass the column.")


def _is_delicate(tree: sql.Tree) -> bool:
    return sql.is_volatile(tree) or any(is_aggregate(node) or isinstance(node, exp.Window) for node in own_nodes(tree))


def _without_query(node: sql.Tree) -> sql.Tree | None:
    return exp.Null() if isinstance(node, exp.Select) else None


def _operands(held: Mapping[sql.Tree, sql.Tree]) -> dict[sql.Tree, sql.Tree]:
    return {stand_in: sql.operand(tree) for stand_in, tree in held.items()}


def _through_lambda(body: sql.Tree, row: str, held: Mapping[sql.Tree, sql.Tree]) -> sql.Tree:
    """Not `lambdas.once`: the body is bound already, and its own lambdas would hide that one's variable."""
    reads = {stand_in: sql.call("struct_extract", sql.column(row), place) for place, stand_in in enumerate(held, 1)}
    function = exp.Lambda(this=sql.replaced(body, reads.get), expressions=[sql.name(row)], colon=True)
    rows = sql.call("list_value", sql.call("row", *held.values()))
    return sql.call("list_extract", sql.call("list_transform", rows, function), 1)
