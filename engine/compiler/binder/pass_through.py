"""Moves the joins so far into a subquery, and passes their columns through it.

The rules in `LATERAL_REWRITES` need this to do without a lateral join. For example,

    FROM orders, LATERAL FLATTEN(orders.items)

becomes, in outline,

    FROM (SELECT orders.id AS o1, orders.items AS o2, unnest(orders.items) AS o3 FROM orders) AS s2

and from then on `orders.id` means `s2.o1`.
"""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.binder.scope import Entry, Scope, Source
from snowpond.engine.compiler.binder.sources import add_aliased
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.duck import sql


class PassThroughColumns:
    """All the columns that a scope has now."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        entries = [*scope.columns, *(entry for source in scope.sources for entry in source.entries)]
        self.slots = {tree: scope.context.unique("o") for tree in dict.fromkeys(each.value.tree for each in entries)}
        """The name under which the subquery must select each of them."""

    def items(self) -> list[sql.Tree]:
        return [sql.alias(tree, slot) for tree, slot in self.slots.items()]

    def add(self, rows: BoundRelation, path: tuple[str, ...], node: exp.Expr) -> sql.Tree:
        """As `add_aliased`, and the earlier sources are then read from `rows` too."""
        sources, columns = len(self._scope.sources), len(self._scope.columns)
        joined = add_aliased(rows, path, node, self._scope)
        self._read_from(self._scope.sources[-1].alias, sources, columns)
        return joined

    def subquery(self, clauses: dict[str, Any]) -> sql.Tree:
        """One item of FROM in place of this `from_` and these `joins`. It adds no column."""
        alias = self._scope.context.unique("s")
        self._read_from(alias, len(self._scope.sources), len(self._scope.columns))
        return sql.aliased(exp.Select(expressions=self.items(), **clauses), alias)

    def _read_from(self, alias: str, sources: int, columns: int) -> None:
        """Point this many of the scope's first sources and columns at the subquery."""
        scope = self._scope
        moved: dict[int, Entry] = {}

        def value_of(value: BoundExpr) -> BoundExpr:
            return BoundExpr(sql.column(self.slots[value.tree], alias), value.type)

        def entry_of(entry: Entry) -> Entry:
            return moved.setdefault(id(entry), replace(entry, value=value_of(entry.value)))

        def by_position(old: Callable[[int], BoundExpr | None]) -> Callable[[int], BoundExpr | None]:
            return lambda position: (value := old(position)) and value_of(value)

        def source_of(old: Source) -> Source:
            entries = [*map(entry_of, old.entries)]
            return replace(
                old, alias=alias, entries=entries, by_position=old.by_position and by_position(old.by_position)
            )

        earlier = [*map(entry_of, scope.columns[:columns])], [*map(source_of, scope.sources[:sources])]
        scope.columns[:columns], scope.sources[:sources] = earlier
