"""ENABLE_SCHEMA_EVOLUTION: a table that is loaded by name takes on the columns of its files."""

from dataclasses import replace

from snowpond.engine.catalog.objects import Table
from snowpond.engine.ddl.tables.columns import ColumnSpec
from snowpond.engine.ddl.tables.reshaping import Reshaping
from snowpond.engine.errors import invalid
from snowpond.engine.loading.copying.jobs import Job
from snowpond.engine.loading.inference import infer_columns
from snowpond.engine.loading.reading.scans import Scan
from snowpond.engine.storage.transaction import DefinitionChanged
from snowpond.engine.syntax.names import Ident
from snowpond.engine.types import Kind


def evolved(job: Job, scan: Scan) -> Job:
    """Add the files' new columns, and let those that a file lacks be NULL. Like any DDL, this is not undone."""
    session, table = job.session, job.table
    if not (table.schema_evolution and job.options.match_by_column_name):
        return job
    ignore_case = job.options.match_by_column_name == "CASE_INSENSITIVE"
    fold = str.upper if ignore_case else str
    files = [file for file, tally in zip(scan.files, scan.tallies, strict=True) if tally.records]
    found = infer_columns(session, files, job.format, ignore_case=ignore_case, skip_bad=True)
    new = [each for name, each in found.items() if name not in {fold(column.name) for column in table.columns}]
    in_every_file = {name for name, each in found.items() if len(each.files) == len(files)}
    kept = {*in_every_file, *map(fold, job.options.include_metadata)}
    lacking = [column for column in job.columns if not column.nullable and fold(column.name) not in kept]
    if not files or not (new or lacking):
        return job
    if job.format.type == "CSV" and job.format.error_on_column_count_mismatch:
        raise invalid(f"To evolve the schema of {table.name} from CSV, set ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE")
    with session.atomic() as transaction:
        transaction.lock(table)
        with session.catalog.lock:
            if session.catalog.live(Table, table.id) != table:
                raise DefinitionChanged
            shape = Reshaping(session, table)
            for each in new:
                type_ = each.type.unbounded() if each.type.kind is Kind.NUMBER else each.type
                shape.add(ColumnSpec(Ident(each.name, quoted=str(Ident(each.name)) != each.name), type_))
            for column in lacking:
                shape.set_nullable(column, True)
            shape.save()
    ids = {column.id for column in job.columns} | {column.id for column in shape.table.columns[len(table.columns) :]}
    return replace(job, table=shape.table, columns=[column for column in shape.table.columns if column.id in ids])
