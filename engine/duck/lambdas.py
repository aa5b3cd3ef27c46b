"""Builds DuckDB's lambdas from Python's: `each(items, lambda item: ...)` is `list_transform(items, lambda item0: ...)`.

`let` and `once` give a name to a value that a lowering computes itself. Its operands are shared by `subexpressions`.
"""

from collections.abc import Callable
from contextvars import ContextVar

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import is_costly
from snowpond.engine.duck.subexpressions import applied_to

# A variable is named for its depth, so that it hides no other and equal expressions have equal trees.
_depth = ContextVar("depth", default=0)


def lambda_(body: Callable[..., sql.Tree], arity: int = 1) -> sql.Tree:
    first = _depth.get()
    names = [f"item{first + offset}" for offset in range(arity)]
    token = _depth.set(first + arity)
    try:
        tree = body(*map(sql.column, names))
    finally:
        _depth.reset(token)
    return exp.Lambda(this=tree, expressions=[sql.name(name) for name in names], colon=True)


def each(items: sql.Tree, body: Callable[[sql.Tree], sql.Tree]) -> sql.Tree:
    return sql.call("list_transform", items, lambda_(body))


def where(items: sql.Tree, test: Callable[[sql.Tree], sql.Tree]) -> sql.Tree:
    return sql.call("list_filter", items, lambda_(test))


def let(body: Callable[..., sql.Tree], *trees: sql.Tree) -> sql.Tree:
    """`body(*trees)`, with costly ones evaluated once, ahead of it. So even a query may stand in its lambdas."""
    return once(body, *trees) if any(map(is_costly, trees)) else body(*trees)


def once(body: Callable[..., sql.Tree], *trees: sql.Tree) -> sql.Tree:
    """As `let`, for what is costly to compute however small its tree."""
    if len(trees) == 1:
        return applied_to(lambda_(body), trees[0])
    places = range(1, len(trees) + 1)
    return once(lambda row: body(*(sql.call("struct_extract", row, at) for at in places)), sql.call("row", *trees))
