"""A dynamic table holds what its query gave at its data timestamp."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Final

from snowpond.engine.base.data import dataclass
from snowpond.engine.base.errors import SqlError, State
from snowpond.engine.compiler.binder.relations import read_relation, read_table
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Rows
from snowpond.engine.features.streams.purging import HOLDS
from snowpond.engine.features.time_travel.stream import longest_unread
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal

FULL: Final = "FULL"


class DynamicTable(Table, frozen=True, kw_only=True):
    """Its first column is hidden. With incremental refresh, that holds the id that the delta rules give each row."""

    KIND = "DYNAMIC TABLE"

    query: str
    text: str
    """The whole CREATE statement."""
    input_names: tuple[str, ...] = ()
    """The relations in the query, as it writes them. They are looked up anew for each refresh."""
    declared_types: tuple[bool, ...] | None = None
    """Which columns of the column list have a type. With no list, the columns follow the query."""
    frozen_where: str | None = None
    lag: str | None
    """As SHOW writes it."""
    lag_seconds: int | None
    """None for DOWNSTREAM, and with the scheduler disabled."""
    scheduler: str | None = None
    warehouse: str
    initialization_warehouse: str | None = None
    initialize: str = "ON_CREATE"
    configured_mode: str = "AUTO"
    refresh_mode: str = FULL
    refresh_mode_reason: str | None = None
    is_clone: bool = False

    @property
    def is_incremental(self) -> bool:
        return self.refresh_mode != FULL

    @property
    def is_scheduled(self) -> bool:
        """If not, no other table's refresh takes it along either."""
        return self.scheduler != "DISABLE"


@dataclass(frozen=True)
class Contents:
    """Which result a table holds. It commits with the rows."""

    data_timestamp: datetime
    versions: Mapping[int, int]
    """Of each table that the query read."""
    fingerprint: str
    """Of the bound query. With another, the stored rows are no basis for an incremental refresh."""
    refresh_id: str


def contents(engine: Engine) -> Journal[Contents]:
    return engine.store.journal("dynamic_table_contents", Contents)


@read_relation.register
def read_dynamic_table(table: DynamicTable, context: Context) -> Rows:
    is_input = any(isinstance(each, DynamicTable) for each in context.definitions)
    if contents(context.session.engine).get(table.id) is None:
        context.reusable = False
        if not is_input:  # a refresh fills its inputs first
            raise not_initialized(context.catalog.qualified(table))
    return read_table(table, context)


def not_initialized(name: str) -> SqlError:
    hint = f"Wait for its first refresh, or run ALTER DYNAMIC TABLE {name} REFRESH."
    return SqlError(f"Dynamic table '{name}' is not initialized.", State.WRONG_STATE, hint=hint, code=2741)


def _held_for_refreshes(engine: Engine) -> Iterator[tuple[int, int]]:
    now = engine.clock.now()
    for _, held in contents(engine).items():
        for table_id, version in held.versions.items():
            table = engine.catalog.get(table_id)
            if table and now <= held.data_timestamp + longest_unread(engine.catalog, table):
                yield table_id, version


def _forget_contents(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    return [contents(engine).remove(target.id)] if isinstance(target, DynamicTable) else []


HOLDS.append(_held_for_refreshes)
lifetimes.ON_ERASE.append(_forget_contents)
