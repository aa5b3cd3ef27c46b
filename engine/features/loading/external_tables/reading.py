"""The rows of an external table, and of a stream on one."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from snowpond.engine.base.types import TEXT, VARIANT
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.relations import read_item, read_relation
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation, Field, literal
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.external_tables.columns import FILENAME, PARTITION, ROW_NUMBER, VALUE, computed
from snowpond.engine.features.loading.external_tables.pruning import pruned
from snowpond.engine.features.loading.external_tables.registry import RegisteredFile, registered_files
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.features.loading.reading.batches import BROKEN, FILE, RECORD, Batch, CsvBatch, own
from snowpond.engine.features.loading.reading.problems import first_problem
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.features.loading.stages.files import find_files, not_found

_SKIPS = "As on Snowflake, an external table skips a file from the place where it cannot be read."


@read_relation.register
def read_whole(table: ExternalTable, context: Context) -> BoundRelation:
    return read_files(context, table, list(registered_files(context, table).values()))


@read_item.register
def read_partitions(table: ExternalTable, context: Context, item: exp.Expr) -> BoundRelation:
    return read_files(context, table, pruned(context, table, list(registered_files(context, table).values()), item))


def read_files(
    context: Context,
    table: ExternalTable,
    registered: Sequence[RegisteredFile],
    *,
    names: sql.Tree | None = None,
    constants: Mapping[str, BoundExpr] | None = None,
) -> BoundRelation:
    """The table's columns, then `constants`, then the hidden pseudocolumns.

    `names` is a query, which says as the statement runs which of the files count.
    """
    location, partitions = table.location(context.engine), {file.name: file.partition for file in registered}
    files, missing = find_files(location, partitions)
    scan = FileScan(context, files, table.current_format(context.catalog))
    problem = first_problem(scan)
    if error := not_found(location, missing[0]) if missing else problem and problem.error():
        is_protected = Protection.of(context.catalog, table)  # and the message may quote a record
        context.notices.append(_SKIPS if is_protected else f"{_SKIPS} {error.message}")
    metadata = scan.metadata()
    inputs = {
        FILENAME: metadata[FILENAME],
        ROW_NUMBER: metadata[ROW_NUMBER],
        PARTITION: scan.by_file([partitions[file.name] for file in files], TEXT),
    }
    clauses = {"qualify": exp.Qualify(this=_is_before_first_fault())} if problem else {}
    where = names and sql.template("$1 IN ($2)", scan.by_file([file.name for file in files], TEXT).tree, names)
    slots = {name: context.unique("o") for name in (VALUE.name, *inputs)}
    queries = []
    for batch in scan.batches:
        values = (_value(batch, Scope(context)), *inputs.values())
        items = [sql.alias(value.exact(), slot) for value, slot in zip(values, slots.values(), strict=True)]
        queries.append(sql.select(items, batch.source, where, **clauses))
    types = {VALUE.name: VARIANT} | {name: value.type for name, value in inputs.items()}
    record = {name: BoundExpr(sql.column(slot, "records"), types[name]) for name, slot in slots.items()}
    shown = computed(context, table, table.columns, record) | dict(constants or {})
    quoted = {column.name for column in table.columns if column.quoted}
    outputs = [*shown.items(), *((name, record[name]) for name in inputs)]
    fields = [
        Field(name, value.type, context.unique("o"), name in quoted, hidden=place >= len(shown))
        for place, (name, value) in enumerate(outputs)
    ]
    items = [sql.alias(value.exact(), field.slot) for (_, value), field in zip(outputs, fields, strict=True)]
    return BoundRelation(sql.select(items, sql.aliased(sql.union_all(*queries), "records")), fields)


def _value(batch: Batch, scope: Scope) -> BoundExpr:
    """A CSV record is `{"c1": ..., "c2": ...}`."""
    if not isinstance(batch, CsvBatch):
        return batch.field(1, scope)
    pairs = [part for n in range(1, batch.width + 1) for part in (literal(f"c{n}"), batch.field(n, scope))]
    return BoundExpr(apply("OBJECT_CONSTRUCT", scope, *pairs).tree, VARIANT)


def _is_before_first_fault() -> sql.Tree:
    return sql.template("NOT bool_or($1) OVER (PARTITION BY $2 ORDER BY $3)", own(BROKEN), own(FILE), own(RECORD))
