"""The records of alerts' runs."""

from collections.abc import Hashable, Iterator
from datetime import datetime
from enum import StrEnum
from threading import Lock
from typing import Self
from uuid import uuid4

from msgspec import Struct

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.alerts.alert import Alert
from snowpond.scheduler.housekeeping import hourly
from snowpond.scheduler.metering import USAGE_KEPT
from snowpond.scheduler.timeline import Timeline

_log = get_logger(__name__)


class AlertState(StrEnum):
    SCHEDULED = "SCHEDULED"
    EXECUTING = "EXECUTING"
    CONDITION_FALSE = "CONDITION_FALSE"
    TRIGGERED = "TRIGGERED"
    CONDITION_FAILED = "CONDITION_FAILED"
    ACTION_FAILED = "ACTION_FAILED"
    FAILED = "FAILED"
    """The run could not start, or the server was killed during it."""

    @property
    def is_failure(self) -> bool:
        return self.endswith("FAILED")


class Origin(StrEnum):
    SCHEDULE = "SCHEDULE"
    EXECUTE_ALERT = "EXECUTE ALERT"
    TRIGGER = "TRIGGER"


class AlertRun(Struct, frozen=True, kw_only=True):
    alert_id: int
    database: str
    schema: str
    name: str
    condition: str
    action: str
    config: str | None
    runbook: str | None
    origin: Origin
    scheduled_time: datetime
    id: str
    """Also the query id of its condition."""
    state: AlertState = AlertState.SCHEDULED
    action_query_id: str | None = None
    completed: datetime | None = None
    error_code: int | None = None
    error_message: str | None = None
    was_auto_suspended: bool = False

    @classmethod
    def of(cls, engine: Engine, alert: Alert, origin: Origin, scheduled_time: datetime) -> Self:
        database, schema, name = engine.catalog.path(alert)
        return cls(
            alert_id=alert.id,
            database=database,
            schema=schema,
            name=name,
            condition=alert.condition,
            action=alert.action,
            config=alert.config,
            runbook=alert.runbook,
            origin=origin,
            scheduled_time=scheduled_time,
            id=str(uuid4()),
        )

    @property
    def condition_query_id(self) -> str | None:
        return None if self.state in (AlertState.SCHEDULED, AlertState.FAILED) else self.id

    def failed(self, state: AlertState, error: SqlError) -> Self:
        return replace(self, state=state, error_code=error.code, error_message=f"{error}{error.grant_note}")


def named(name: str) -> Hashable:
    return "name", name.upper()


def runs_of(alert_id: int, state: AlertState | None = None) -> Hashable:
    return "alert", alert_id, state


class AlertHistory:
    """Get it as `engine.service(AlertHistory)`. Runs in progress are stored apart, for recovery at launch."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.executing = engine.store.journal("executing_alerts", AlertRun)
        self.lock = Lock()
        """While it is held no run ends, so that a reader sees each exactly once."""

    @property
    def ended(self) -> Timeline[AlertRun]:
        return self._engine.service(_ended_runs)

    def begin(self, run: AlertRun) -> None:
        self._engine.store.note(self.executing.put(run.id, replace(run, state=AlertState.EXECUTING)))

    def end(self, run: AlertRun, *also: Edit) -> None:
        """A full disk stops no run, and leaves none EXECUTING."""
        reason = f": {' '.join(run.error_message.split())}" if run.error_message else ""
        _log.info("Alert %s %s%s", Name.exactly(run.database, run.schema, run.name), run.state, reason)
        edits = [self.ended.add(replace(run, completed=self._engine.clock.now())), self.executing.remove(run.id)]
        with self.lock:
            self._engine.store.note(*edits, *also)

    def discard(self, run: AlertRun, *also: Edit) -> None:
        """End a run that the history does not show."""
        self._engine.store.note(self.executing.remove(run.id), *also)

    def fail_interrupted_runs(self) -> None:
        for run in self.executing.values():
            self.end(run.failed(AlertState.FAILED, SqlError("The server stopped during the run.", Condition.SHUTDOWN)))


@hourly
def forget_old_runs(engine: Engine) -> None:
    engine.service(_ended_runs).forget_before(engine.clock.now() - USAGE_KEPT)


def _ended_runs(engine: Engine) -> Timeline[AlertRun]:
    return Timeline(engine.store, "alert_runs", AlertRun, lambda run: run.scheduled_time, _labels)


def _labels(run: AlertRun) -> Iterator[Hashable]:
    yield from (named(run.name), runs_of(run.alert_id), runs_of(run.alert_id, run.state))
