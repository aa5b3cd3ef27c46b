"""Which dynamic table reads which. Names are looked up anew, so replacing or renaming an input changes the graph."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.model.objects import Relation
from snowpond.engine.syntax.names import Name


class Graph:
    def __init__(self, catalog: Catalog, newcomer: DynamicTable | None = None) -> None:
        """`newcomer` is a definition that the catalog does not have yet."""
        self.version = catalog.version
        self.tables = {table.id: table for table in (*catalog.all(DynamicTable), *filter(None, [newcomer]))}
        self.upstream = {
            table.id: {each.id for each in inputs_of(catalog, table) if each.id in self.tables}
            for table in self.tables.values()
        }
        self.downstream: dict[int, set[int]] = {table_id: set() for table_id in self.tables}
        for table_id, inputs in self.upstream.items():
            for each in inputs:
                self.downstream[each].add(table_id)

    def taken_along(self, table_id: int) -> set[int]:
        """The inputs that are refreshed before the table is."""
        is_scheduled = self.tables[table_id].is_scheduled
        return {each for each in self.upstream[table_id] if is_scheduled and self.tables[each].is_scheduled}

    def connected(self, table_id: int) -> set[int]:
        return reachable([table_id], lambda each: self.upstream[each] | self.downstream[each])

    def is_in_cycle(self, table_id: int) -> bool:
        return table_id in reachable(self.upstream[table_id], self.upstream.__getitem__)


def reachable(starts: Iterable[int], neighbours: Callable[[int], Iterable[int]]) -> set[int]:
    found = set(starts)
    frontier = list(found)
    while frontier:
        new = set(neighbours(frontier.pop())) - found
        found |= new
        frontier += new
    return found


def inputs_of(catalog: Catalog, table: DynamicTable) -> Iterator[Relation]:
    """Those that exist. A missing one is for the refresh to report."""
    if not catalog.is_live(table):  # its schema is still being cloned
        return
    lookup = Lookup.for_definition(catalog, table)
    for name in table.input_names:
        with suppress(SqlError):
            if found := lookup.find(Relation, Name.parse(name)):
                yield found
