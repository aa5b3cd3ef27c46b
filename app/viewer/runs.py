"""The lanes of the timeline: the runs of each task, alert, dynamic table and pipe.

A lane is read by its object's id, so neither a rename nor a busier neighbour takes anything from it. A week may hold
more runs than the page has pixels, so beyond the latest few a lane is sampled, keeping every kind of ending.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

from snowpond.engine.base.clock import EPOCH
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.features.loading.copying.history import LOADED, Load, loads_of
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.alerts import history as alerts
from snowpond.scheduler.alerts.alert import Alert
from snowpond.scheduler.dynamic_tables.history import RefreshHistory, RefreshRecord, failed_refreshes_of
from snowpond.scheduler.tasks.history import recorder
from snowpond.scheduler.tasks.history.records import RunState, TaskRun
from snowpond.scheduler.tasks.task import Task
from snowpond.scheduler.timeline import Timeline
from snowpond.viewer.picture import IMPACTED, NodeState, RecentRun

T = TypeVar("T")

_STATES = {
    "EXECUTING": NodeState("Running", "busy"),
    "SUCCEEDED": NodeState("Succeeded", "good"),
    "SKIPPED": NodeState("Skipped"),
    "CANCELLED": NodeState("Cancelled", "warning"),
    "FAILED": NodeState("Failed", "bad"),
    "FAILED_AND_AUTO_SUSPENDED": NodeState("Failed", "bad"),
    "UPSTREAM_FAILED": NodeState("Upstream failed", "warning"),
    "CONDITION_FALSE": NodeState("Condition false", "good"),
    "TRIGGERED": NodeState("Triggered", "warning"),
    "CONDITION_FAILED": NodeState("Condition failed", "bad"),
    "ACTION_FAILED": NodeState("Action failed", "bad"),
    "LOADED": NodeState("Loaded", "good"),
    "PARTIALLY_LOADED": NodeState("Partly loaded", "warning"),
    "LOAD_FAILED": NodeState("Load failed", "bad"),
}


@dataclass(frozen=True)
class Sampling:
    """Which runs a lane holds: the `latest` few, and from `start` on, one of each kind for every `step` of time."""

    latest: int
    start: datetime
    step: timedelta

    def of(self, timeline: Timeline[T], labels: Iterable[Hashable]) -> list[T]:
        """The first label is that of all the lane's runs."""
        whole, *kinds = labels
        records = timeline.latest(whole, self.latest)
        for label in (whole, *kinds):
            records += [*timeline.latest(label, 1), *timeline.sample(label, self.start, self.step)]
        return records


@dataclass(frozen=True)
class Lane:
    runs: Sequence[RecentRun] = field(default_factory=list)
    outcome: NodeState | None = None
    """How the object's last real run ended, however long ago."""
    message: str | None = None

    @property
    def is_busy(self) -> bool:
        return any(run.state.tone == "busy" for run in self.runs)


def task_lane(session: Session, key: str, task: Task, sampling: Sampling) -> Lane:
    writer, ended = session.engine.service(recorder.Recorder), session.engine.service(recorder.CompletedRuns).tasks
    own, real = recorder.runs_of(task.id), recorder.real_runs_of(task.id)
    with writer.lock:
        records = [run for run in writer.executing_tasks.values() if run.task_id == task.id]
        records += sampling.of(ended, [own, real, recorder.errors_of(task.id)])
        last, last_real = _newest(ended, own), _newest(ended, real)
    # The runs of the task that this one replaced stay in sight, but say nothing of its state.
    namesakes = ended.latest(recorder.named(task.name), sampling.latest - len(records))
    place = session.catalog.path(task)[:-1]
    records += [run for run in namesakes if (run.attempt.database, run.attempt.schema) == place]
    runs = _distinct(_task_run(key, run, task) for run in records)
    if last_real and last_real.body != task.body:
        last_real = None
    if last and last.state is RunState.SKIPPED and not (last_real and last_real.state.is_error):
        if not task.is_root and not last.is_final:
            return Lane(runs, IMPACTED, last.error_message)
        last_real = last_real or last
    return Lane(runs, _STATES[last_real.state], last_real.error_message) if last_real else Lane(runs)


def alert_lane(session: Session, key: str, alert: Alert, sampling: Sampling) -> Lane:
    history = session.engine.service(alerts.AlertHistory)
    labels = [alerts.runs_of(alert.id, state) for state in (None, *alerts.AlertState)]
    with history.lock:
        records = [run for run in history.executing.values() if run.alert_id == alert.id]
        records += sampling.of(history.ended, labels)
        last = _newest(history.ended, labels[0])
    runs = _distinct(_alert_run(key, run) for run in records)
    return Lane(runs, _STATES[last.state], last.error_message) if last else Lane(runs)


def refresh_lane(session: Session, key: str, table: DynamicTable, sampling: Sampling) -> Lane:
    executing, ended = session.engine.service(RefreshHistory).executing_and_ended(table.id)
    records = [*executing, *sampling.of(ended, [table.id, failed_refreshes_of(table.id)])]
    last = _newest(ended, table.id)
    return Lane(_distinct(_refresh(key, record) for record in records), message=last.message if last else None)


def loads_by_pipe(session: Session) -> defaultdict[int | None, list[Load]]:
    """Oldest first."""
    loads = defaultdict(list)
    for table in session.catalog.all(Table):
        for load in loads_of(session, table):
            loads[load.pipe_id].append(load)
    return loads


def pipe_lane(key: str, loads: Sequence[Load], sampling: Sampling) -> Lane:
    """A pipe loads files in batches, and is as well as the worst file of the last one."""
    if not loads:
        return Lane()
    worst = min((load for load in loads if load.query_id == loads[-1].query_id), key=_success)
    sampled = {
        ((load.time - EPOCH) // sampling.step, load.status): load for load in loads if load.time >= sampling.start
    }
    runs = _distinct(_load(key, load) for load in (worst, *loads[: -sampling.latest - 1 : -1], *sampled.values()))
    return Lane(runs, _STATES[worst.status], worst.first_error and f"{worst.name}: {worst.first_error}")


def _success(load: Load) -> tuple[bool, bool]:
    return load.status == LOADED, load.rows_loaded > 0


def _newest(timeline: Timeline[T], label: Hashable) -> T | None:
    return next(iter(timeline.latest(label, 1)), None)


def _distinct(runs: Iterable[RecentRun]) -> list[RecentRun]:
    return list({run.id: run for run in runs}.values())


def _task_run(key: str, run: TaskRun, task: Task) -> RecentRun:
    attempt = run.attempt
    return RecentRun(
        id=f"{key} {attempt.group_id} {attempt.number}",
        node=key,
        state=_STATES[run.state],
        start=run.started or run.completed or attempt.scheduled_time,
        end=run.completed,
        message=run.error_message,
        sql=None if run.body == task.body else run.body,
        facts={
            "Started by": attempt.origin.capitalize(),
            "Attempt": attempt.number if attempt.number > 1 else None,
            "When": run.condition,
            "Returned": run.return_value,
            "Query id": run.query_id,
        },
    )


def _alert_run(key: str, run: alerts.AlertRun) -> RecentRun:
    return RecentRun(
        id=f"{key} {run.id}",
        node=key,
        state=_STATES[run.state],
        start=run.scheduled_time,
        end=run.completed,
        message=run.error_message,
        facts={
            "Started by": run.origin.capitalize(),
            "Condition's query id": run.condition_query_id,
            "Action's query id": run.action_query_id,
        },
    )


def _refresh(key: str, record: RefreshRecord) -> RecentRun:
    return RecentRun(
        id=f"{key} {record.id}",
        node=key,
        state=_STATES[record.state],
        start=record.started,
        end=record.ended,
        message=record.message,
        facts={
            "Trigger": record.trigger,
            "Action": record.action,
            "Rows inserted": record.statistics.get("numInsertedRows", 0),
            "Rows deleted": record.statistics.get("numDeletedRows", 0),
        },
    )


def _load(key: str, load: Load) -> RecentRun:
    return RecentRun(
        id=f"{key} {load.query_id} {load.name}",
        node=key,
        state=_STATES[load.status],
        start=load.time,
        end=load.time,
        message=load.first_error,
        facts={"File": load.name, "Rows loaded": load.rows_loaded, "Errors": load.errors_seen},
    )
