"""A dynamic table holds what its query gave at its data timestamp."""

from typing import Final

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.compiler.binder.relations import read_relation, read_table
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.dynamic_tables.state import refresh_states
from snowpond.engine.model.objects import Table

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


@read_relation.register
def read_dynamic_table(table: DynamicTable, context: Context) -> BoundRelation:
    is_input = any(isinstance(each, DynamicTable) for each in context.definitions)
    if refresh_states(context.engine).get(table.id) is None:
        context.reusable = False
        if not is_input:  # a refresh fills its inputs first
            raise not_initialized(context.catalog.qualified(table))
    return read_table(table, context)


def not_initialized(name: str) -> SqlError:
    hint = f"Wait for its first refresh, or run ALTER DYNAMIC TABLE {name} REFRESH."
    return SqlError(f"Dynamic table '{name}' is not initialized.", Condition.NOT_INITIALIZED, hint=hint)
