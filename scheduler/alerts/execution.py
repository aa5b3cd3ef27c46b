"""One run of an alert: its condition, its action if that had rows, and the record of what happened."""

from dataclasses import dataclass
from datetime import datetime
from time import perf_counter
from uuid import uuid4

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.runtime.dispatch import Statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.versions import VersionRange
from snowpond.scheduler.alerts.alert import FAILURE_LIMIT, Alert, progress_of, require_execution, update_progress
from snowpond.scheduler.alerts.history import AlertHistory, AlertRun, AlertState, runs_of
from snowpond.scheduler.alerts.new_data import query_on_new_rows
from snowpond.scheduler.jobs import in_worker, unattended_session
from snowpond.scheduler.metering import Meter

_SERVERLESS_SIZE = "XSMALL"
_INTERRUPTIONS = (Condition.CANCELLED, Condition.SHUTDOWN, Condition.DISK_FULL)


@dataclass(eq=False)
class AlertExecution:
    """It is attached to the run's session, where the functions of SNOWFLAKE.ALERT find it."""

    engine: Engine
    alert: Alert
    row: AlertRun
    last_successful_time: datetime | None = None
    new_rows: VersionRange | None = None
    """What an alert on new data looks at in this run."""
    was_cut_short: bool = False
    """It failed through no fault of the alert's. That is not counted, and its new rows are still new."""
    seconds: float = 0.0

    async def run(self) -> None:
        self.last_successful_time = progress_of(self.engine, self.alert).last_successful_time
        with unattended_session(self.engine, self.alert, self.alert.warehouse) as session:
            session.attachments.put(self)
            session.parameters.set({"AUTOCOMMIT": True})
            await in_worker(session, lambda: self._run(session))

    def _run(self, session: Session) -> None:
        started, if_failed = self.engine.clock.now(), AlertState.CONDITION_FAILED
        try:
            if (condition := self._condition(session)) is None:
                return
            if_failed = AlertState.FAILED
            require_execution(session, self.alert)
            self._history.begin(self.row)
            if_failed, state = AlertState.CONDITION_FAILED, AlertState.CONDITION_FALSE
            if self._execute(session, condition, self.row.id):
                self.row = replace(self.row, action_query_id=(action_id := str(uuid4())))
                if_failed, state = AlertState.ACTION_FAILED, AlertState.TRIGGERED
                self._execute(session, self.alert.action, action_id)
            self.row = replace(self.row, state=state)
        except SqlError as error:
            self.row = self.row.failed(if_failed, error)
            self.was_cut_short = error.is_a(*_INTERRUPTIONS) and not error.is_a(Condition.TIMED_OUT)
        finally:
            session.close()  # here, since rolling back and dropping temporary tables may block
        self._record(started)

    @property
    def _history(self) -> AlertHistory:
        return self.engine.service(AlertHistory)

    def _condition(self, session: Session) -> str | Statement | None:
        """None if the alert is on new data, and there is none."""
        if not self.alert.is_on_new_data:
            return self.alert.condition
        query, has_new_rows = with_retries(session, lambda: query_on_new_rows(session, self.alert))
        self.new_rows = query.versions
        if not has_new_rows and query.versions.after != query.versions.until:
            self.engine.store.note(*update_progress(self.engine, self.alert, seen=query.versions.until))
        return query if has_new_rows else None

    def _execute(self, session: Session, statement: str | Statement, query_id: str) -> bool:
        """Says whether there were rows. All of them are read, so that RESULT_SCAN has them."""
        start = perf_counter()
        try:
            result = session.execute(statement, stream=True, query_id=query_id)
            with session.reading(result):
                rows = sum(map(len, result.chunks))
        finally:
            self.seconds += perf_counter() - start
        if session.in_transaction:
            raise invalid("The alert ended inside a transaction, which was rolled back", Condition.IN_TRANSACTION)
        return rows > 0

    def _record(self, started: datetime) -> None:
        if self.alert.is_on_new_data and self.new_rows is None and self._repeats_last_error():
            return  # any DDL has it look again for a table that is missing
        with self.engine.catalog.lock:
            edits = [*self._progress(), *self._charges(started)]
            if self.alert.is_on_new_data and self.row.state is AlertState.CONDITION_FALSE:
                self._history.discard(self.row, *edits)
            else:
                self._history.end(self.row, *edits)

    def _repeats_last_error(self) -> bool:
        last = self._history.ended.latest(runs_of(self.alert.id), 1)
        return any(run.error_message == self.row.error_message for run in last)

    def _progress(self) -> list[Edit]:
        """Counts the run, and suspends the alert if that makes too many failures in a row."""
        catalog, row, before = self.engine.catalog, self.row, progress_of(self.engine, self.alert)
        if (alert := catalog.live(Alert, self.alert.id)) is None:
            return []
        earlier_failures = before.failures if before.failures_since == alert.resumed_version else 0
        failures = earlier_failures + (not self.was_cut_short) if row.state.is_failure else 0
        was_judged = row.state is not AlertState.FAILED and not self.was_cut_short
        edits = update_progress(
            self.engine,
            alert,
            failures=failures,
            failures_since=alert.resumed_version,
            last_successful_time=before.last_successful_time if row.state.is_failure else row.scheduled_time,
            triggered_on=before.triggered_on if row.state is AlertState.CONDITION_FALSE else row.scheduled_time,
            seen=self.new_rows.until if self.new_rows and was_judged else before.seen,
        )
        if alert.is_resumed and 0 < int(catalog.parameter(alert, FAILURE_LIMIT)) <= failures:
            self.row = replace(row, was_auto_suspended=True)
            edits.append(catalog.put(replace(alert, resumed_on=None, was_auto_suspended=True)))
        return edits

    def _charges(self, started: datetime) -> list[Edit]:
        meter = self.engine.service(Meter)
        if not self.seconds:
            return []
        if self.alert.warehouse:
            return meter.charge_warehouse(self.alert.warehouse, started, self.seconds)
        return meter.charge_serverless(self.alert, _SERVERLESS_SIZE, started, self.seconds)
