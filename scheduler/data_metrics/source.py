"""Measures each association when it is due. A run that fails leaves no result, and is logged."""

from datetime import datetime
from functools import partial
from threading import Event

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.engine.features.data_metrics.association import ON_CHANGES, Association
from snowpond.engine.features.data_metrics.measuring import measure
from snowpond.engine.features.data_metrics.references import schedule_status
from snowpond.engine.model.objects import Account, CatalogObject, Database, Relation, Schema, Table
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.engine.storage.store import Commit
from snowpond.engine.storage.versions import time_of
from snowpond.scheduler.data_metrics.results import MetricResults
from snowpond.scheduler.data_metrics.schedule import AssociationTimetable
from snowpond.scheduler.jobs import in_worker
from snowpond.scheduler.sources import Source, source

_log = get_logger(__name__)


@source
class DataMetricSource(Source):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._timetable = AssociationTimetable(engine)
        self._running: set[int] = set()
        self._schedules_changed = Event()
        """An association's schedule is its table's, which may also have been dropped or restored."""

    def notice(self, commit: Commit) -> bool:
        if any(isinstance(edit.record, Relation | Schema | Database | Account) for edit in commit.edits):
            self._schedules_changed.set()
        return self._timetable.notice(commit) or self._schedules_changed.is_set()

    def next_due(self) -> datetime | None:
        if self._schedules_changed.is_set():
            self._schedules_changed.clear()
            for each in self.engine.catalog.all(Association):
                self._timetable.reschedule(each.id)
        return self._timetable.next_due(self._running)

    def start_due(self, instant: datetime) -> None:
        for association, due in self._timetable.take_due(instant, self._running):
            if association.id not in self._running:
                self._running.add(association.id)
                self.scheduler.spawn(self._run, association, due)

    async def _run(self, association: Association, due: datetime) -> None:
        try:
            with Session(self.engine, association.principal(self.engine.catalog)) as session:
                await in_worker(session, partial(_run_now, session, association, due))
        except SqlError as error:
            table = self.engine.catalog.get(association.parent)
            _log.warning("A data metric function on %s failed: %s", table and table.name, error)
        finally:
            self._running.discard(association.id)


def _run_now(session: Session, association: Association, due: datetime) -> None:
    engine, measured = session.engine, _measured_versions(session.engine)
    table, is_triggered = association.relation(engine.catalog), association.schedule(engine.catalog) == ON_CHANGES
    version = engine.store.head(table.id) if isinstance(table, Table) else 0
    has_changes = version > (measured.get(association.id) or association.created_version)
    if (is_triggered and not has_changes) or schedule_status(session, association) != "STARTED":
        return
    with session.substatement(at=due):
        measurement = with_retries(session, partial(measure, session, association))
    result = engine.service(MetricResults).add(
        association, measurement, due, time_of(version) if is_triggered else None
    )
    engine.store.save(result, *([measured.put(association.id, version)] if has_changes else []))


def _measured_versions(engine: Engine) -> Journal[int]:
    """By association, the version of its table that it last measured."""
    return engine.store.journal("data_metric_versions", int)


def _forget(engine: Engine, target: CatalogObject) -> list[Edit]:
    return [_measured_versions(engine).remove(target.id)] if isinstance(target, Association) else []


lifetimes.ON_ERASE.append(_forget)
