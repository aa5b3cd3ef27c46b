"""Loads files into a table, in one write that also records what became of each.

Most loads are clean, so the write is simply tried. Only if it fails are the bad records looked for, and the write
made again without them.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from snowpond.engine.catalog.objects import Table
from snowpond.engine.dml.writing import new_row, plan_delta, slotted, write
from snowpond.engine.duck import sql
from snowpond.engine.errors import SqlError
from snowpond.engine.loading.copying import history
from snowpond.engine.loading.copying.evolution import evolved
from snowpond.engine.loading.copying.history import LOAD_FAILED, LOADED, PARTIALLY_LOADED, Load
from snowpond.engine.loading.copying.jobs import Job
from snowpond.engine.loading.copying.rejects import Rejects
from snowpond.engine.loading.reading.batches import FILE, own
from snowpond.engine.loading.reading.scans import Scan
from snowpond.engine.loading.stages.files import StagedFile
from snowpond.engine.sessions.session import Session
from snowpond.engine.storage.deltas import Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.locks import Holder

_DATA_ERRORS = ("22", "23")
"""Classes of SQLSTATE."""


def load_files(
    job: Job,
    files: Sequence[StagedFile],
    *,
    amend: Callable[[Load], Load] = lambda load: load,
    also: Callable[[Sequence[Load]], Iterable[Edit]] = lambda loads: (),
) -> list[Load]:
    """`amend` sees each file's record before it is kept, and `also` gives more edits to commit with the rows."""
    scan = job.scan(files)
    job = evolved(job, scan)

    def attempt(rejects: Rejects) -> list[Load]:
        loads = [amend(_outcome(job, scan, rejects, index)) for index in range(len(files))]
        _write(job, scan, rejects, loads, [*history.remember(job.session, job.table, loads), *also(loads)])
        return loads

    # A write that fails uses up numbers, and that would show as gaps in the rows of a load that goes on.
    may_leave_gaps = not job.options.on_error.aborts and any(column.sequence for column in job.table.columns)
    with Rejects(job, scan) as rejects:
        if may_leave_gaps or any(tally.broken or tally.failure for tally in scan.tallies):
            rejects.find()
            return attempt(rejects)
        try:
            return attempt(rejects)
        except SqlError as error:
            if not error.state.startswith(_DATA_ERRORS):
                raise
            rejects.find()
            if not rejects.counts:
                raise
        return attempt(rejects)


@contextmanager
def loading_turn(session: Session, table: Table) -> Iterator[None]:
    """Wait until earlier COPYs into the table have committed, so that no two load the same file.

    The lock is not the table's own: a COPY does not wait for an UPDATE.
    """
    metadata, engine = replace(table, id=-table.id), session.engine
    if session.transaction:
        session.transaction.lock(metadata)
        yield
        return
    label, holder = f"Table '{session.catalog.qualified(table)}'", Holder(session.id, engine.store.next_version())
    engine.locks.acquire(
        metadata.id, label, holder, timeout=session.parameters["LOCK_TIMEOUT"], cancelled=session.cancelled
    )
    try:
        yield
    finally:
        engine.locks.release([metadata.id])


def _outcome(job: Job, scan: Scan, rejects: Rejects, index: int) -> Load:
    file, tally, on_error = scan.files[index], scan.tallies[index], job.options.on_error
    problem = next(rejects.problems(index, 1), None)
    if problem and on_error.aborts:
        raise problem.error()
    errors, limit = 1 if tally.failure else rejects.counts.get(index, 0), on_error.limit(tally.records)
    is_skipped = bool(errors) and errors >= min(limit, tally.records)
    return Load(
        file=file.identity,
        checksum=file.checksum,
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
        first_error=problem and problem.fault.message,
        first_error_line=problem and (problem.line or problem.row),
        first_error_character=problem and problem.character,
        first_error_column=problem and problem.column,
        hint=problem and problem.hint,
    )


def _write(job: Job, scan: Scan, rejects: Rejects, loads: Sequence[Load], edits: Sequence[Edit]) -> None:
    context, table = scan.context, job.table
    conditions = [rejects.spared()]
    if skipped := [sql.literal(index) for index, load in enumerate(loads) if load.status == LOAD_FAILED]:
        conditions.append(sql.template("$1 NOT IN ($2)", own(FILE), skipped))
    queries = []
    for batch, assignments in zip(scan.batches, rejects.assignments, strict=True):
        row = new_row(context, table, {each.column.id: each.converted() for each in assignments})
        queries.append(sql.select(slotted(table, row), batch.source, sql.all_of(conditions)))
    delta = Delta(table, sql.union_all(*queries), only_inserts=True)
    write(job.session, plan_delta(context, delta), job.binds, edits)
