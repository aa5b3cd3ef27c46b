"""The records that cannot be loaded. They are kept in a table of DuckDB's, since there can be any number."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self
from uuid import uuid4

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.database import STAGING
from snowpond.engine.errors import SqlError, State
from snowpond.engine.loading.copying.columns import Assignment, Check, assignments, column_label
from snowpond.engine.loading.copying.jobs import Job
from snowpond.engine.loading.reading.batches import BROKEN, FILE, RECORD, own
from snowpond.engine.loading.reading.problems import Problem, located
from snowpond.engine.loading.reading.records import Fault
from snowpond.engine.loading.reading.scans import Scan
from snowpond.engine.storage import layout

_VERDICT = "{'assignment': $1, 'check': $2, 'text': CAST($3 AS VARCHAR)}"


class Rejects:
    """A context manager. It holds nothing until `find` is called."""

    def __init__(self, job: Job, scan: Scan) -> None:
        self._job, self._scan = job, scan
        self._table = exp.Table(this=sql.name(f"rejects_{uuid4().hex}"), db=sql.name(STAGING))
        self._is_filled = False
        self.counts: Mapping[int, int] = {}
        """By the file's place in the scan."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        if self._is_filled:
            self._job.session.engine.store.run(layout.drop_table(self._table))

    @cached_property
    def assignments(self) -> Sequence[Sequence[Assignment]]:
        """For each batch of the scan."""
        return [assignments(self._job, self._scan, batch) for batch in self._scan.batches]

    def find(self) -> None:
        queries = [
            sql.template(
                "SELECT _file, _record, $1 AS _batch, $2 AS verdict FROM $3", index, _verdict(columns), batch.source
            )
            for index, (batch, columns) in enumerate(zip(self._scan.batches, self.assignments, strict=True))
        ]
        judged = sql.aliased(sql.union_all(*queries), "judged")
        # OFFSET keeps DuckDB from working the verdict out twice, once for the filter and once to keep it.
        found = "SELECT * FROM (SELECT * FROM $1 OFFSET 0) AS fenced WHERE verdict IS NOT NULL"
        self._is_filled = True
        self.run(exp.Create(this=self._table, kind="TABLE", expression=sql.template(found, judged)))
        self.counts = dict(self.run(sql.template("SELECT _file, count(*) FROM $1 GROUP BY _file", self._table)))

    def spared(self) -> sql.Tree:
        """The condition that a record of a batch is not among them."""
        if not self.counts:
            return exp.true()
        return sql.template(
            "NOT EXISTS (SELECT 1 FROM $1 WHERE rejected._file = $2 AND rejected._record = $3)",
            *(sql.aliased(self._table, "rejected"), own(FILE), own(RECORD)),
        )

    def problems(self, file_index: int, most: int | None = None) -> Iterator[Problem]:
        """Those of one file, in order."""
        file, failure = self._scan.files[file_index], self._scan.tallies[file_index].failure
        if failure:
            yield Problem.of_file(file, failure)
        if failure or file_index not in self.counts:
            return
        query = "SELECT _record, _batch, verdict FROM $1 WHERE _file = $2 ORDER BY _record LIMIT $3"
        rows = self.run(sql.template(query, self._table, file_index, most))
        faults = ((record, self._fault(file_index, record, batch, verdict)) for record, batch, verdict in rows)
        for problem, (_, batch, verdict) in zip(located(self._scan, file, faults), rows, strict=True):
            yield replace(problem, column=self._column(batch, verdict["assignment"], problem.fault))

    def run(self, query: sql.Tree) -> list[tuple[Any, ...]]:
        job = self._job
        arguments = self._scan.context.plan(None, query).arguments(job.session, job.binds)
        with job.session.cursor() as cursor:
            return cursor.run(query, arguments)

    def _fault(self, file: int, record: int, batch: int, verdict: Mapping[str, Any]) -> Fault | None:
        if verdict["assignment"] is None:
            return None
        assignment, check = self.assignments[batch][verdict["assignment"]], Check(verdict["check"])
        if check is not Check.EXPRESSION:
            return assignment.fault(check, verdict["text"])
        query = "SELECT $1 FROM $2 WHERE _file = $3 AND _record = $4"
        try:
            self.run(sql.template(query, assignment.value.tree, self._scan.batches[batch].source, file, record))
        except SqlError as error:
            if error.state is State.CANCELLED:
                raise
            return Fault(error.message, error.code, error.state, assignment.field)
        return None

    def _column(self, batch: int, assignment: int | None, fault: Fault) -> str | None:
        columns = self.assignments[batch]
        if assignment is not None:
            return columns[assignment].label
        if fault.field is None:
            return None
        past_the_last = f'"{self._job.table.name}"[{fault.field + 1}]'
        return next(
            (column_label(self._job, c.column, c.field) for c in columns if c.field == fault.field), past_the_last
        )


def _verdict(columns: Sequence[Assignment]) -> sql.Tree:
    """The first thing that is wrong with a record, or NULL."""
    nothing = sql.template("CAST(NULL AS INTEGER)")
    branches = [(own(BROKEN), sql.template(_VERDICT, nothing, nothing, None))]
    for index, each in enumerate(columns):
        for check, condition in each.failures():
            shown = each.shown() if check is Check.CONVERSION else None
            branches.append((condition, sql.template(_VERDICT, index, check.value, shown)))
    return sql.case(branches)
