"""The view: a row for each link between two objects that exist."""

from collections.abc import Iterator
from typing import TypeAlias

from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.features.data_metrics.association import Association
from snowpond.engine.features.data_metrics.function import DataMetricFunction
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.features.loading.samples import SampleTable
from snowpond.engine.features.time_travel.stream import Stream, named_source
from snowpond.engine.model.identity import SERVER
from snowpond.engine.model.objects import CatalogObject, Relation, View
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.alerts.alert import Alert
from snowpond.scheduler.lineage.tracing import Link, Tracer
from snowpond.scheduler.pipes.pipe import Pipe
from snowpond.scheduler.tasks.conditions import streams_in
from snowpond.scheduler.tasks.task import Task

Edge: TypeAlias = tuple[CatalogObject, Link, CatalogObject]

_OUTWARD = (Link.WRITE, Link.EXECUTE)


@system_view("SNOWPOND.LOCAL.LINEAGE", result_columns("SOURCE_KIND, SOURCE_NAME, LINK, TARGET_KIND, TARGET_NAME"))
def lineage_view(session: Session, database: str) -> list[Row]:
    lookup, qualified = session.lookup, session.catalog.qualified
    rows = {
        (_kind(source), qualified(source), link.value, target.KIND, qualified(target))
        for source, link, target in session.engine.service(LineageCache).edges()
        if lookup.can_reach(source) and lookup.can_reach(target)
    }
    return sorted(rows)


def _kind(target: CatalogObject) -> str:
    return target.phrase if isinstance(target, SampleTable) else target.KIND


class LineageCache:
    """Traced again only after the catalog has changed."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._traced: tuple[int | None, list[Edge]] = None, []

    def edges(self) -> list[Edge]:
        version = self._engine.catalog.version
        if self._traced[0] != version:
            with Session(self._engine, SERVER) as session:  # one that has no variables or temporary tables
                self._traced = version, list(_edges(session))
        return self._traced[1]


def _edges(session: Session) -> Iterator[Edge]:
    catalog = session.catalog
    for subject in (
        each for kind in (Task, Alert, Pipe, Stream, DynamicTable, View, ExternalTable) for each in catalog.all(kind)
    ):
        for link, other in _links(session, subject) if subject.session_id is None else ():
            yield (subject, link, other) if link in _OUTWARD else (other, link, subject)
    for association in catalog.all(Association):
        if isinstance(function := association.find_metric(catalog), DataMetricFunction):
            yield from ((table, Link.MEASURE, function) for table, _ in association.find_arguments(catalog) or ())


def _links(session: Session, subject: CatalogObject) -> list[tuple[Link, CatalogObject]]:
    lookup = Lookup.for_definition(session.catalog, subject)
    tracer = Tracer(session, lookup, searches_public=isinstance(subject, Task | Alert))
    by_id: list[tuple[Link, int]] = []
    match subject:
        case Task():
            by_id = [(Link.FINALIZE if each == subject.finalizes else Link.AFTER, each) for each in subject.upstream]
            for name in streams_in(subject.condition) if subject.condition else ():
                tracer.note(Link.WHEN, Stream, name)
            tracer.trace(subject.body)
        case Alert():
            tracer.trace(subject.condition)
            tracer.found = [(Link.WHEN if link is Link.READ else link, other) for link, other in tracer.found]
            tracer.trace(subject.action)
        case Pipe():
            by_id = [(Link.READ, subject.stage)]
            tracer.note(Link.WRITE, Relation, Name.parse(subject.table))
        case ExternalTable():
            by_id = [(Link.READ, subject.stage)]
        case Stream():
            if source := named_source(session.catalog, subject):
                by_id = [(Link.TRACK, source.id)]
        case DynamicTable() | View():
            tracer.trace(subject.query)
    live = [(link, other) for link, each in by_id if (other := session.catalog.live(CatalogObject, each))]
    return live + tracer.found
