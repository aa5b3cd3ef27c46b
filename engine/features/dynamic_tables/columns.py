"""Schema evolution: a dynamic table gains, loses and retypes columns as its query does."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.commands.dml.writing import storage_type
from snowpond.engine.compiler.ir.bound import Field
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.model.objects import Column
from snowpond.engine.storage import layout

ROW_ID = Column(id=0, name="", type=TEXT, hidden=True)


def with_query_columns(table: DynamicTable, fields: Sequence[Field]) -> DynamicTable:
    """The table with a column for each of its query's fields.

    Columns keep their ids up to the first that is new, retyped or out of order. From there on, all are new.
    """
    old = table.visible_columns
    if table.declared_types is None:
        wanted = [Column(id=0, name=each.name, quoted=each.quoted, type=storage_type(each.type)) for each in fields]
    elif len(fields) == len(old):
        triples = zip(old, fields, table.declared_types, strict=True)
        wanted = [c if is_declared else replace(c, type=storage_type(f.type)) for c, f, is_declared in triples]
    else:
        message = f"Dynamic table {table.name} declares {len(old)} column(s), but its query produces {len(fields)}"
        raise invalid(message, Condition.WRONG_STATE)
    if interval := next((column for column in wanted if column.type.units), None):
        raise invalid(f"A dynamic table cannot have an interval column, such as {interval.name}", Condition.UNSUPPORTED)
    if len(names := [column.name for column in wanted]) > len(set(names)):
        raise invalid(f"Duplicate column name '{max(names, key=names.count)}'", Condition.DUPLICATE_COLUMN)
    kept, candidates = [], iter(old)
    for column in wanted:
        if (same := next((each for each in candidates if _is_same(each, column)), None)) is None:
            break
        kept.append(same)
    tags = {column.name: column.tags for column in old}  # they may carry a mask, which a retyped column must keep
    with_nanos = {(column.name, column.type.kind) for column in old if column.type.nanos}  # their old values move over
    added = [
        replace(
            column,
            id=table.last_column_id + offset,
            type=replace(column.type, nanos=(column.name, column.type.kind) in with_nanos),
            tags=tags.get(column.name, {}),
        )
        for offset, column in enumerate(wanted[len(kept) :], 1)
    ]
    return replace(table, columns=(ROW_ID, *kept, *added), last_column_id=table.last_column_id + len(added))


def column_changes(old: DynamicTable, new: DynamicTable) -> list[Tree]:
    """The statements that give the stored table the columns of `new`."""
    before, after = ({column.slot: column for column in table.columns} for table in (old, new))
    dropped = {column.name: column for slot, column in before.items() if slot not in after}
    statements = []
    for slot, column in after.items():
        if slot not in before:
            statements += layout.add_column(old.id, column)
            if (namesake := dropped.get(column.name)) and namesake.type.signature == column.type.signature:
                statements += layout.alter(old.id, _copy_values(column, namesake))
        elif column.type != before[slot].type:
            statements += layout.retype(old.id, before[slot], column)
    return statements + [each for column in dropped.values() for each in layout.drop_column(old.id, column)]


def _copy_values(column: Column, namesake: Column) -> Tree:
    """Streams and Time Travel still read the old rows, so their values move to the new column."""
    values = sql.try_cast(nanoseconds.held_as(sql.column(namesake.slot), namesake.type, column.type), column.type)
    return exp.AlterColumn(this=sql.name(column.slot), dtype=sql.physical(column.type), using=values)


def _is_same(stored: Column, wanted: Column) -> bool:
    return stored.name == wanted.name and storage_type(stored.type) == storage_type(wanted.type)
