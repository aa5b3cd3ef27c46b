"""Which changes to an incremental table's definition or inputs make it start afresh, as Snowflake's manual lists them.

A table that is reinitialized sends every row through its streams. After any other change, such as a column added under
`SELECT *` or a wider frozen region, it keeps the rows that are still right.
"""

from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.dynamic_tables.frozen_region import has_rows_no_longer_frozen
from snowpond.engine.features.dynamic_tables.query import BoundQuery
from snowpond.engine.features.dynamic_tables.state import Lineage, RefreshState
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.model.objects import Table


def must_reinitialize(
    table: DynamicTable, query: BoundQuery, previous: RefreshState, new: Lineage, context: Context
) -> bool:
    if (old := previous.lineage) is None:
        return set(previous.versions) != {each.id for each in query.tables}
    return (
        old.digest != new.digest
        or any(_has_new_values(each, old) for each in query.tables if each.id in old.base_columns)
        or _shifts_columns(table, query)
        or _shrinks_frozen_region(table, old.frozen_where, context)
    )


def _has_new_values(base: Table, old: Lineage) -> bool:
    """Whether a column was dropped and added again, or added with a default."""
    ids = old.base_columns[base.id]
    added = (column for column in base.visible_columns if column.id not in ids.values())
    return any(column.name in ids or column.initial is not None for column in added)


def _shifts_columns(table: DynamicTable, query: BoundQuery) -> bool:
    """Whether a new column comes before an old one, as under `SELECT *, x + 1 AS y`."""
    names = [field.name for field in query.rows.fields]
    kept = [column.name for column in table.visible_columns if column.name in names]
    return table.declared_types is None and names[: len(kept)] != kept


def _shrinks_frozen_region(table: DynamicTable, old: str | None, context: Context) -> bool:
    if old is None or old == table.frozen_where:
        return False
    return table.frozen_where is None or has_rows_no_longer_frozen(table, old, context)
