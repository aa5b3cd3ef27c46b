"""For the rules in `ABSORBING_JOINS`: the columns to the left of a join, on their way through the new query."""

from collections.abc import Callable

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.binder.scope import Entry, Scope, Source
from snowpond.engine.compiler.binder.sources import add_aliased
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.duck import sql


class Carried:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        entries = [*scope.columns, *(entry for source in scope.sources for entry in source.entries)]
        self.slots = {tree: scope.context.unique("o") for tree in dict.fromkeys(each.value.tree for each in entries)}
        """The name under which the query must give each of them."""

    def items(self) -> list[sql.Tree]:
        return [sql.alias(tree, slot) for tree, slot in self.slots.items()]

    def add(self, rows: BoundRelation, path: tuple[str, ...], node: exp.Expr) -> sql.Tree:
        """As `add_aliased`, and the earlier sources are then read from `rows` too."""
        scope = self._scope
        sources, columns = len(scope.sources), len(scope.columns)
        joined = add_aliased(rows, path, node, scope)
        alias = scope.sources[-1].alias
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
        return joined
