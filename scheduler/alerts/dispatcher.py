"""Starts the runs of alerts: on their schedules, on new data and for EXECUTE ALERT. An alert's runs never overlap."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Statement, refuse_if_read_only, statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.store import Commit
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader
from snowpond.scheduler.alerts.alert import EXECUTE_ALERT, Alert, progress_of, require_execution, update_progress
from snowpond.scheduler.alerts.execution import AlertExecution
from snowpond.scheduler.alerts.history import AlertHistory, AlertRun, Origin
from snowpond.scheduler.alerts.new_data import watched_tables
from snowpond.scheduler.jobs import CURRENT_JOB, Job, is_unattended
from snowpond.scheduler.scheduler import Scheduler
from snowpond.scheduler.sources import Source, source
from snowpond.scheduler.timetable import Scheduled, Timetable, Timing, Triggered

_PAUSE_AFTER_ACTION = timedelta(seconds=10)
"""Without one, an action that inserts into its alert's own table would keep the clock from advancing."""


class AlertTimetable(Timetable[Alert]):
    KIND = Alert

    def timing(self, target: Alert) -> Timing | None:
        if target.resumed_on is None:
            return None
        progress = progress_of(self.engine, target)
        if target.schedule is None:
            return Triggered(not_before=(progress.triggered_on or EPOCH) + _PAUSE_AFTER_ACTION)
        return Scheduled(target.schedule, since=max(target.resumed_on, progress.executed_on or EPOCH))

    def watched_tables(self, target: Alert) -> list[int]:
        return [table.id for table in watched_tables(self.engine, target)]


@source
class AlertDispatcher(Source):
    """Any thread may call `upcoming`. Only the scheduler's thread may call the other methods."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        engine.service(AlertHistory).fail_interrupted_runs()
        self._timetable = AlertTimetable(engine)
        self._last_jobs: dict[int, Job] = {}
        """Of each alert that is running, the job that a new run would wait for."""

    def notice(self, commit: Commit) -> bool:
        return self._timetable.notice(commit)

    def next_due(self) -> datetime | None:
        return self._timetable.next_due(busy=self._last_jobs)

    def start_due(self, instant: datetime) -> None:
        for alert, due in self._timetable.take_due(instant, busy=self._last_jobs):
            if alert.id not in self._last_jobs:
                self._enqueue(alert, Origin.TRIGGER if alert.is_on_new_data else Origin.SCHEDULE, due)

    def upcoming(self) -> list[AlertRun]:
        """A row for the next run of each scheduled alert."""
        times = ((alert, self._timetable.next_scheduled(alert)) for alert in self.engine.catalog.all(Alert))
        return [AlertRun.of(self.engine, alert, Origin.SCHEDULE, due) for alert, due in times if due]

    async def run_on_request(self, alert: Alert, *, waits: bool) -> AlertRun:
        execution, job = self._enqueue(alert, Origin.EXECUTE_ALERT, self.engine.clock.now())
        if waits:
            await CURRENT_JOB.get().join(job)
        return execution.row

    def _enqueue(self, alert: Alert, origin: Origin, due: datetime) -> tuple[AlertExecution, Job]:
        execution = AlertExecution(self.engine, alert, AlertRun.of(self.engine, alert, origin, due))
        job = self._last_jobs[alert.id] = self.scheduler.spawn(self._run, execution, self._last_jobs.get(alert.id))
        return execution, job

    async def _run(self, execution: AlertExecution, earlier: Job | None) -> None:
        job, alert, row = CURRENT_JOB.get(), execution.alert, execution.row
        try:
            if earlier:
                await job.join(earlier)
            if row.origin is Origin.EXECUTE_ALERT and alert.is_resumed:
                self.engine.store.note(*update_progress(self.engine, alert, executed_on=row.scheduled_time))
                self._timetable.reschedule(alert.id)
            await execution.run()
        finally:
            if self._last_jobs[alert.id] is job:
                del self._last_jobs[alert.id]
        if alert.is_on_new_data and (execution.row.action_query_id or execution.was_cut_short):
            self._timetable.reschedule(alert.id)  # to look again after the pause, and no sooner


@dataclass(frozen=True)
class ExecuteAlert(Statement):
    """Outside `--strict` it waits for the run, unless that might be waiting for the caller."""

    CHECKS = Checks.ITSELF

    name: Name

    statement_kind = StatementKind(Verb.EXECUTE, "ALERT")

    def run(self, session: Session, binds: Binds) -> Result:
        refuse_if_read_only(session)
        engine, alert = session.engine, session.lookup.get(Alert, self.name, Privilege.OPERATE)
        session.require(alert, Privilege.OPERATE)
        session.require(session.catalog.account, EXECUTE_ALERT)
        require_execution(session, alert)
        if alert.is_on_new_data:
            raise invalid(f"Alert {alert.name} runs only on new data, and cannot be executed", Condition.WRONG_STATE)
        waits = not (engine.settings.strict or is_unattended() or session.transaction)
        request = partial(engine.service(AlertDispatcher).run_on_request, alert, waits=waits)
        run = engine.service(Scheduler).wait_for(session, request)
        if waits and run.error_message:
            session.notice(f"Alert {alert.name} ended in {run.state}: {run.error_message}")
        return Result.status(f"Alert {alert.name} is scheduled to run immediately.")


@statement("EXECUTE ALERT")
def parse_execute_alert(reader: Reader) -> Statement:
    return ExecuteAlert(reader.name())
