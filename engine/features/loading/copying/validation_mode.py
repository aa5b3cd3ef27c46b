"""VALIDATION_MODE, and VALIDATE, which reads the files of a past COPY again."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import accumulate

from msgspec import Struct

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, TEXT
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.table_functions import TableCall, table_function
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.duck import sql
from snowpond.engine.duck.values import python_rows
from snowpond.engine.features.loading.copying.history import Load
from snowpond.engine.features.loading.copying.jobs import CopyJob
from snowpond.engine.features.loading.copying.options import CopyOptions
from snowpond.engine.features.loading.copying.row_validation import RowValidation
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.problems import Problem
from snowpond.engine.features.loading.reading.text import legible
from snowpond.engine.features.loading.stages.files import StagedFile, find_files, not_found
from snowpond.engine.features.loading.stages.locations import locate, require_files
from snowpond.engine.model.binds import NO_BINDS
from snowpond.engine.model.objects import Table
from snowpond.engine.model.results import Result, ResultColumn, Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.engine.syntax.names import Name

ERROR_COLUMNS = result_columns(
    "ERROR, FILE, LINE, CHARACTER, BYTE_OFFSET, CATEGORY, CODE, SQL_STATE, COLUMN_NAME, ROW_NUMBER, ROW_START_LINE, "
    "REJECTED_RECORD",
    dict.fromkeys(("LINE", "CHARACTER", "BYTE_OFFSET", "CODE", "ROW_NUMBER", "ROW_START_LINE"), BIGINT),
)
_MOST_ERRORS = 1_000_000
_KEPT_FOR = timedelta(days=14)
_CATEGORIES = {
    Condition.BAD_FILE_FORMAT: "parsing",
    Condition.INVALID_ENCODING: "parsing",
    Condition.INVALID_TEXT: "conversion",
    Condition.INVALID_DATETIME: "conversion",
    Condition.OUT_OF_RANGE: "conversion",
    Condition.TOO_LONG: "conversion",
    Condition.NOT_NULL: "check_constraint",
}


class LastLoad(Struct, frozen=True):
    """A session's last COPY."""

    query_id: str


@dataclass(frozen=True, kw_only=True)
class PastCopy:
    """What it takes to find a COPY's errors again."""

    table: int
    time: datetime
    is_transformed: bool
    stage: int | None
    url: str | None
    names: tuple[str, ...]
    """Of the files that had errors."""
    format: Format
    columns: tuple[int, ...]
    truncates: bool
    match_by_column_name: str | None


def columns(job: CopyJob) -> Sequence[ResultColumn]:
    if job.options.rows_to_validate is None:
        return ERROR_COLUMNS
    return [
        ResultColumn(each.name, each.type.unbounded() if each.type.narrow else each.type.widened(), each.quoted)
        for each in job.columns
    ]


def validate(job: CopyJob, files: Sequence[StagedFile]) -> Result:
    count = job.options.rows_to_validate
    return Result.table(columns(job), _errors(job, files) if count is None else _first_rows(job, files, count))


def keep(job: CopyJob, loads: Sequence[Load]) -> Iterable[Edit]:
    session, location = job.session, job.location
    past = PastCopy(
        table=job.table.id,
        time=session.running.started,
        is_transformed=job.transform is not None,
        stage=location.owner.id if location.owner else None,
        url=location.url,
        names=tuple(load.name for load in loads if load.errors_seen),
        format=job.format,
        columns=tuple(column.id for column in job.columns),
        truncates=job.options.truncates,
        match_by_column_name=job.options.match_by_column_name,
    )
    journal = _past_copies(session)
    yield from (journal.remove(key) for key, each in journal.items() if each.time < past.time - _KEPT_FOR)
    yield journal.put(session.running.id, past)


@table_function("VALIDATE")
def lower_validate(call: TableCall) -> BoundRelation:
    context, nodes = call.context, call.nodes("TABLE", "JOB_ID", required=2)
    name = Name.parse(nodes["TABLE"].name) if nodes["TABLE"].is_string else name_of(nodes["TABLE"], call.scope)
    table = context.lookup.get(Table, name)
    job_id = context.deferred(cast(context, bind(nodes["JOB_ID"], call.scope), TEXT), "VALIDATE")
    return context.computed_rows(
        ERROR_COLUMNS, lambda session, binds: _past_errors(session, table, str(job_id(session, binds)))
    )


def _past_errors(session: Session, table: Table, job_id: str) -> Iterator[Row]:
    last = session.attachments.get(LastLoad) or LastLoad("")
    query_id = last.query_id if job_id.lower() == "_last" else job_id
    edits = session.transaction.edits if session.transaction else ()
    past = _past_copies(session).get(query_id) or next(
        (e.record for e in edits if e.key == query_id and e.record), None
    )
    if past is None and (query := session.engine.queries.get(query_id)) and query.text.lstrip()[:4].upper() == "COPY":
        return  # it was aborted, or found no files
    if past is None or past.table != table.id:
        raise invalid(
            f"We couldn't find a copy for table {table.name} with the job id '{job_id}'", Condition.UNDEFINED_OBJECT
        )
    if past.is_transformed:
        raise invalid("VALIDATE does not support COPY with transform.")
    owner = None if past.url or past.stage is None else session.catalog.get(past.stage)
    if not (owner or past.url):
        raise invalid("The stage that the COPY read has been dropped", Condition.UNDEFINED_OBJECT)
    require_files(session, owner)
    location = locate(session.engine, owner, past.url or "")
    options = CopyOptions(truncates=past.truncates, match_by_column_name=past.match_by_column_name)
    filled = [column for id_ in past.columns for column in table.columns if column.id == id_]
    yield from errors_in_files(CopyJob(session, NO_BINDS, table, filled, location, past.format, options), past.names)


def errors_in_files(job: CopyJob, names: Collection[str]) -> Iterator[Row]:
    """The errors that the job would find in these files now. One that is gone has a row that says so."""
    location = job.location
    files, missing = find_files(location, names)
    yield from _errors(job, files)
    for name in missing:
        error = not_found(location, name)
        yield error.message, location.key(name), None, None, None, "other", error.code, "22000", *[None] * 4


def _past_copies(session: Session) -> Journal[PastCopy]:
    return session.engine.store.journal("copies", PastCopy)


def _errors(job: CopyJob, files: Sequence[StagedFile]) -> list[Row]:
    scan = job.scan(files)
    if damaged := scan.find_damage():
        scan = job.scan(files, damaged=damaged)
    with RowValidation(job, scan) as validation:
        if (total := sum(validation.rejected.values())) > _MOST_ERRORS:
            raise invalid(
                f"The files have {total:,} errors, and at most {_MOST_ERRORS:,} are listed", Condition.LIMIT_EXCEEDED
            )
        return [_error_row(problem) for index in range(len(scan.files)) for problem in validation.problems(index)]


def _error_row(problem: Problem) -> Row:
    file, fault, record = problem.file, problem.fault, problem.record
    category = next((name for kind, name in _CATEGORIES.items() if fault.condition.is_a(kind)), "other")
    return (
        *(fault.message, file.location.key(file.name), problem.line, problem.character, problem.byte_offset),
        *(
            category,
            fault.condition.number,
            fault.condition.sqlstate,
            problem.column,
            problem.row,
            record and record.line,
        ),
        record and legible(record.text),
    )


def _first_rows(job: CopyJob, files: Sequence[StagedFile], count: int) -> list[Row]:
    scan = job.scan(files, to_first_fault=True)
    before = accumulate((tally.records for tally in scan.tallies), initial=0)
    with RowValidation(job, scan) as validation:
        for index, passed in zip(range(len(files)), before, strict=False):
            if (problem := next(validation.problems(index, 1), None)) and passed + (problem.row or 1) <= count:
                raise problem.error()
        good, values = validation.good_rows()
        query = "SELECT $1 FROM $2 ORDER BY _file, _ordinal LIMIT $3"
        rows = validation.run(sql.template(query, [value.tree for value in values], sql.aliased(good, "good"), count))
    return python_rows(rows, [value.type for value in values])
