"""ENABLE_SCHEMA_EVOLUTION: a table that is loaded by name takes on the columns of its files."""

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import invalid
from snowpond.engine.base.types import Kind
from snowpond.engine.features.ddl.tables.columns import ColumnSpec
from snowpond.engine.features.ddl.tables.reshaping import Reshaping
from snowpond.engine.features.loading.copying.jobs import CopyJob
from snowpond.engine.features.loading.infer_schema import infer_columns
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.transaction import DefinitionChanged


def plan_evolution(job: CopyJob, scan: FileScan) -> Reshaping | None:
    """The change that adds the files' new columns, and lets those that a file lacks be NULL. It is not yet saved."""
    table = job.table
    if not (table.schema_evolution and job.options.match_by_column_name):
        return None
    ignore_case = job.options.match_by_column_name == "CASE_INSENSITIVE"
    fold = str.upper if ignore_case else str
    files = [file for file, tally in zip(scan.files, scan.tallies, strict=True) if tally.records]
    found = infer_columns(job.session, files, job.format, ignore_case=ignore_case, skip_bad=True)
    new = [each for name, each in found.items() if name and name not in {fold(c.name) for c in table.columns}]
    in_every_file = {name for name, each in found.items() if len(each.files) == len(files)}
    kept = {*in_every_file, *map(fold, job.options.include_metadata)}
    lacking = [column for column in job.columns if not column.nullable and fold(column.name) not in kept]
    if not files or not (new or lacking):
        return None
    if job.format.type == "CSV" and job.format.error_on_column_count_mismatch:
        raise invalid(f"To evolve the schema of {table.name} from CSV, set ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE")
    job.session.require(table, "EVOLVE SCHEMA")
    shape = Reshaping(job.session, table)
    for each in new:
        type_ = each.type.unbounded() if each.type.kind is Kind.NUMBER else each.type
        shape.add(ColumnSpec(each.ident, type_))
    for column in lacking:
        shape.set_nullable(column, True)
    return shape


def evolved(job: CopyJob, shape: Reshaping) -> CopyJob:
    """The job, for the table as it will be."""
    unfilled = {column.id for column in job.table.columns} - {column.id for column in job.columns}
    return replace(job, table=shape.table, columns=[c for c in shape.table.columns if c.id not in unfilled])


def save_evolution(shape: Reshaping, before: Table) -> None:
    """Like any change of a definition, this is not undone by a rollback."""
    session = shape.session
    with session.atomic() as transaction:
        transaction.lock(before)
        with session.catalog.lock:
            if session.catalog.live(Table, before.id) != before:
                raise DefinitionChanged
            shape.save()
