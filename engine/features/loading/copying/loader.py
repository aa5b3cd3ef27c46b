"""Loads files into a table, in one write that also records what became of each."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.commands.dml.rows import new_row, slotted
from snowpond.engine.commands.dml.writing import plan_delta, write
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.copying import history
from snowpond.engine.features.loading.copying.history import LOAD_FAILED, LOADED, PARTIALLY_LOADED, Load
from snowpond.engine.features.loading.copying.jobs import CopyJob
from snowpond.engine.features.loading.copying.row_validation import RowValidation
from snowpond.engine.features.loading.copying.schema_evolution import evolved, plan_evolution, save_evolution
from snowpond.engine.features.loading.reading.hints import delimiter_hint
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.features.loading.stages.files import StagedFile
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.deltas import ORDINAL, Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.locks import Holder


def load_files(
    job: CopyJob,
    files: Sequence[StagedFile],
    *,
    amend: Callable[[Load], Load] = lambda load: load,
    also: Callable[[Sequence[Load]], Iterable[Edit]] = lambda loads: (),
) -> list[Load]:
    """`amend` sees each file's record before it is kept, and `also` gives more edits to commit with the rows."""
    scan = job.scan(files, to_first_fault=job.options.on_error.aborts)
    try:
        return _load(job, scan, amend, also)
    except SqlError as error:
        if error.is_a(Condition.CANCELLED, Condition.UNSUPPORTED) or not (damaged := scan.find_damage()):
            raise
    return _load(job, job.scan(files, damaged=damaged), amend, also)


def _load(
    job: CopyJob, scan: FileScan, amend: Callable[[Load], Load], also: Callable[[Sequence[Load]], Iterable[Edit]]
) -> list[Load]:
    files, before = scan.files, job.table
    if shape := plan_evolution(job, scan):
        job = evolved(job, shape)
    context, table = scan.context, job.table
    with RowValidation(job, scan, with_checks=True) as validation:
        loads = [amend(_outcome(job, scan, validation, index)) for index in range(len(files))]
        if shape:
            _refuse_replaced(files)
            save_evolution(shape, before)
        rows, values = validation.good_rows()
        row = new_row(context, table, {column.id: value for column, value in zip(job.columns, values, strict=True)})
        skipped = [sql.literal(index) for index, load in enumerate(loads) if load.status == LOAD_FAILED]
        is_kept = sql.template("_file NOT IN ($1)", skipped) if skipped else None
        query = sql.select([sql.column(ORDINAL), *slotted(table, row)], sql.aliased(rows, "good"), is_kept)
        edits = [*history.remember(job.session, table, loads), *also(loads)]
        delta = Delta(table, query, only_inserts=True, is_numbered=True)
        write(job.session, plan_delta(context, delta), job.binds, edits, confirm=lambda: _refuse_replaced(files))
    for notice in (*context.notices, *_unmatched(job, scan)):
        job.session.notice(notice)
    return loads


@contextmanager
def load_lock(session: Session, table: Table) -> Iterator[None]:
    """Wait until earlier COPYs into the table have committed, so that no two load the same file.

    The lock is not the table's own: a COPY does not wait for an UPDATE.
    """
    metadata, engine = replace(table, id=-table.id), session.engine
    if session.transaction:
        session.transaction.lock(metadata)
        yield
        return
    label, holder = (
        f"Table '{session.catalog.qualified(table)}'",
        Holder(session.branch_id, engine.store.next_version()),
    )
    timeout = session.parameters["LOCK_TIMEOUT"]
    engine.locks.acquire(metadata.id, label, holder, timeout=timeout, cancelled=session.cancelled)
    try:
        yield
    finally:
        engine.locks.release([metadata.id])


def _unmatched(job: CopyJob, scan: FileScan) -> Iterator[str]:
    """Notices for files that MATCH_BY_COLUMN_NAME turns into rows of NULLs, as it does on Snowflake."""
    if not (matching := job.options.match_by_column_name):
        return
    for file, tally in zip(scan.files, scan.tallies, strict=True):
        if tally.starts_with_array:
            yield f"'{file.label}' holds an array, which matches no column: set STRIP_OUTER_ARRAY = TRUE."
    for batch in scan.batches:
        lacking = [c.name for c in job.columns if batch.index_of(c.name, matching != "CASE_SENSITIVE") is None]
        if batch.names and len(lacking) == len(job.columns):
            names, hint = ", ".join(batch.names)[:80], delimiter_hint(job.format, batch.names) or ""
            yield f"A file's columns ({names}) match none of {job.table.name}, so its rows are NULL. {hint}".strip()
        for name in batch.names:
            if name != name.strip() and name.strip().upper() in map(str.upper, lacking):
                yield f"A file's column '{name}' matches none because of its blanks: set TRIM_SPACE = TRUE."


def _refuse_replaced(files: Sequence[StagedFile]) -> None:
    """New rows under the old checksum would be loaded a second time."""
    for file in files:
        if file.was_replaced():
            hint = "Nothing was loaded. Run the COPY again once the file is complete."
            raise SqlError(f"File '{file.label}' changed while it was being read", Condition.IO_ERROR, hint=hint)


def _outcome(job: CopyJob, scan: FileScan, validation: RowValidation, index: int) -> Load:
    file, tally, on_error = scan.files[index], scan.tallies[index], job.options.on_error
    errors, limit = 1 if tally.failure else validation.rejected[index], on_error.limit(tally.records)
    is_skipped = bool(errors) and errors >= min(limit, tally.records)
    load = Load(
        file=file.identity,
        checksum=file.version.checksum,
        name=file.name,
        label=file.label,
        size=file.size,
        query_id=job.session.running.id,
        time=job.session.running.started,
        status=LOAD_FAILED if is_skipped else PARTIALLY_LOADED if errors else LOADED,
        rows_parsed=tally.records,
        rows_loaded=0 if is_skipped else tally.records - errors,
        error_limit=limit,
        errors_seen=errors,
    )
    if (problem := next(validation.problems(index, 1), None)) is None:
        return load
    if on_error.aborts:
        raise problem.error()
    return replace(
        load,
        first_error=problem.fault.message,
        first_error_line=problem.line or problem.row,
        first_error_character=problem.character,
        first_error_column=problem.column,
        hint=problem.hint,
    )
