"""DROP TASK, and how dropping a task or its schema affects other tasks. A run in progress may finish."""

from collections.abc import Iterator
from dataclasses import dataclass

from snowpond.engine.commands.objects.dropping import Drop, droppable
from snowpond.engine.model.objects import CatalogObject, Level
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.scheduler.tasks.ddl.rules import allow_change
from snowpond.scheduler.tasks.links import links_in
from snowpond.scheduler.tasks.task import SuspensionReason, Task


@dataclass(frozen=True)
class DropTask(Drop):
    def check(self, session: Session, target: CatalogObject) -> None:
        assert isinstance(target, Task)
        graph = links_in(session.engine, target.parent).graph(target)
        if len(graph) > 1:
            allow_change(session, graph)


def _cut_links(engine: Engine, target: CatalogObject) -> Iterator[Edit]:
    if isinstance(target, Task):
        for task in links_in(engine, target.parent).below(target):
            yield engine.catalog.put(task.cut_from({target.id}, engine.clock.now()))


def _suspend_tasks_within(engine: Engine, target: CatalogObject) -> Iterator[Edit]:
    """Suspend the tasks of a dropped schema or database, so that UNDROP brings them back suspended."""
    if target.LEVEL is not Level.SCHEMA:
        for task in engine.catalog.all(Task):
            if task.is_resumed and any(holder.id == target.id for holder in engine.catalog.lineage(task)):
                yield engine.catalog.put(
                    task.suspended(engine.clock.now(), SuspensionReason.SCHEMA_OR_DATABASE_DELETED)
                )


droppable(Task, drop=DropTask)
lifetimes.ON_DROP += [_cut_links, _suspend_tasks_within]
