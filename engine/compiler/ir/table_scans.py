"""The items of FROM that read a stored table. They are marked, so that a later pass can find and replace them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.compiler.ir.policy_bodies import is_policy_body
from snowpond.engine.duck import sql
from snowpond.engine.duck.marks import find_mark, marked
from snowpond.engine.model.objects import Table
from snowpond.engine.storage import layout


@dataclass(frozen=True)
class _TableScan:
    table_id: int


def table_scan(table: Table) -> sql.Tree:
    """The table's present, committed rows."""
    item = layout.present(table.id)
    marked(item.this, _TableScan(table.id))  # on the name, which stays when the item gets an alias
    return item


def scanned_table(node: sql.Tree) -> int | None:
    """The id of the table, if `node` is a `table_scan`."""
    mark = find_mark(node.this, _TableScan) if isinstance(node, exp.Table) and node.this else None
    return mark.table_id if mark else None


def at_versions(rows: sql.Tree, tables: Iterable[Table], version_of: Callable[[Table], sql.Tree]) -> sql.Tree:
    """`rows`, with each scan of these tables replaced by the table as it was at a version."""
    pasts = {}
    for table in tables:
        if table.IS_EXTERNAL:
            raise invalid(f"Time travel is not supported for the external table {table.name}", Condition.UNSUPPORTED)
        pasts[table.id] = layout.rows_at(table, version_of(table))

    def past(node: sql.Tree) -> sql.Tree | None:
        if is_policy_body(node):
            return node
        query = pasts.get(scanned_table(node) or -1)
        return query if query is None or node is rows else sql.aliased(query, node.alias_or_name)

    return sql.replaced(rows, past)
