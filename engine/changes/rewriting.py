"""Copies of a bound query with some of its parts replaced."""

from collections.abc import Callable, Iterable
from typing import Any

from sqlglot import exp

from snowpond.engine.catalog.objects import Table
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.storage import layout


def substituted(tree: Tree, replacement: Callable[[Tree], Tree | None]) -> Tree:
    """`replacement` sees each node from the top down, and gives None to keep it and look inside."""

    def visit(node: Any) -> Any:
        if isinstance(node, list):
            return [visit(item) for item in node]
        if not isinstance(node, exp.Expr):
            return node
        if (new := replacement(node)) is not None:
            return new
        copy = type(node)(**{key: visit(value) for key, value in node.args.items()})
        copy.meta.update(node.meta)
        return copy

    result: Tree = visit(tree)
    return result


def at_versions(tree: Tree, versions: Iterable[tuple[Table, Tree]]) -> Tree:
    """The query, reading each of these tables as it was at a version."""
    pasts = {layout.present(table.id).name: layout.rows_at(table, version) for table, version in versions}

    def past(node: Tree) -> Tree | None:
        if isinstance(node, exp.Table) and node.name in pasts:
            return sql.aliased(pasts[node.name], node.alias_or_name)
        return None

    return substituted(tree, past)
