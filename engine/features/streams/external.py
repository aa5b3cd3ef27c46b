"""An insert-only stream: the rows of the files that an external table has registered since the offset."""

from collections.abc import Iterable

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.changes.operator import Span
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.external_tables.columns import FILENAME
from snowpond.engine.features.loading.external_tables.reading import read_files
from snowpond.engine.features.loading.external_tables.registry import Files, registered_files
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.features.streams.records import METADATA
from snowpond.engine.storage import layout
from snowpond.engine.storage.versions import VersionRange


def inserted_rows(context: Context, table: ExternalTable, ranges: Iterable[VersionRange], span: Span) -> BoundRelation:
    """Files are opened as the statement is bound, but `span` is settled as it runs. It will lie within the `ranges`."""
    registry = table.registry(context.catalog)
    bounds = ((sql.literal(each.after[registry.id]), sql.literal(each.until[registry.id])) for each in ranges)
    files: Files = {}
    for after, until in bounds:
        files |= registered_files(context, table, layout.rows_added(registry, after, until))
    added = sql.aliased(layout.rows_added(registry, span.old, span.new), "added")
    values = sql.literal("INSERT"), sql.literal(False), sql.literal("")
    constants = {column.name: BoundExpr(value, column.type) for column, value in zip(METADATA, values, strict=True)}
    names = sql.select([sql.column(registry.columns[0].slot)], added)
    rows = read_files(context, table, list(files.values()), names=names, constants=constants)
    return BoundRelation(rows.tree, [replace(f, hidden=False) if f.name == FILENAME else f for f in rows.fields])
