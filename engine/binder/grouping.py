"""GROUP BY, and the rule that whatever is not aggregated must be grouped."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.binder.context import is_constant
from snowpond.engine.binder.scope import Entry, Scope
from snowpond.engine.binder.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.errors import SqlError, State, invalid
from snowpond.engine.syntax.trees import only


@dataclass
class Grouping:
    scope: Scope
    keys: list[sql.Tree]
    clause: exp.Group | None

    @classmethod
    def bind(
        cls, node: exp.Group | None, items: Sequence[Entry], scope: Scope, resolve: Callable[[exp.Expr, Scope], Typed]
    ) -> Grouping:
        if node is None:
            return cls(scope, [], None)
        only(node, "expressions", "all")
        values = [resolve(key, scope) for key in node.expressions]
        if node.args.get("all"):
            values = [
                i.value
                for i in items
                if not has_aggregate(i.value.tree) and not has_window(i.value.tree) and not is_constant(i.value)
            ]
        keys = [refuse_aggregates(sql.cast(v.tree, v.type) if v.is_literal else v.tree, "GROUP BY") for v in values]
        return cls(scope, keys, exp.Group(expressions=keys) if keys else None)

    def preferred(self, aliases: Sequence[Entry]) -> list[Entry]:
        """The aliases that HAVING and QUALIFY see first: all but those that would hide a column that they can use."""
        grouped = self.keys or any(has_aggregate(alias.value.tree) for alias in aliases)
        usable = {entry.name for entry in self.scope.columns if not grouped or entry.value.tree in self.keys}
        return [alias for alias in aliases if alias.name not in usable]

    def check(self, trees: Sequence[sql.Tree]) -> None:
        if self.clause is None and not any(map(has_aggregate, trees)):
            return
        labels = {
            entry.value.tree: ".".join((*source.path[-1:], entry.name))
            for source in self.scope.sources
            for entry in source.entries
        }
        for column in self._ungrouped(trees):
            if column in labels:
                raise SqlError(f"[{labels[column]}] is not a valid group by expression", State.GROUPING, code=979)

    def _ungrouped(self, trees: Iterable[sql.Tree]) -> Iterator[sql.Tree]:
        keys = set(self.keys)
        for tree in trees:
            nodes = tree.walk(prune=lambda node: node in keys or "aggregate" in node.meta)
            yield from (node for node in nodes if isinstance(node, exp.Column) and node not in keys)


def has_aggregate(tree: sql.Tree) -> bool:
    return any("aggregate" in node.meta for node in _own_nodes(tree))


def has_window(tree: sql.Tree) -> bool:
    return any(isinstance(node, exp.Window) for node in _own_nodes(tree))


def refuse_aggregates(tree: sql.Tree, clause: str) -> sql.Tree:
    if has_aggregate(tree) or has_window(tree):
        raise invalid(f"Aggregate and window functions are not allowed in {clause}", State.GROUPING)
    return tree


def _own_nodes(tree: sql.Tree) -> Iterator[sql.Tree]:
    return tree.walk(prune=lambda node: isinstance(node, exp.Select))
