"""Validates a change to a task graph. Callers must hold the catalog's lock."""

from collections.abc import Iterable

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.leniency import Leniency
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.tasks.ddl.options import closes_cycle
from snowpond.scheduler.tasks.links import Links, links_in
from snowpond.scheduler.tasks.task import FAILURE_LIMIT, RETRIES, Task

_MOST_TASKS = 1000
_MOST_LINKS = 100
_MOST_RESUMED = 30_000


def check_change(session: Session, old: Task | None, new: Task) -> None:
    """`new` is about to be added, or to alter or replace `old`."""
    _check_place(new)
    before = links_in(session.engine, new.parent)
    is_altered = old is not None and old.id == new.id
    affected = before.graph(old) if old else []
    if len(affected) == 1 and not is_altered:
        affected = []  # a standalone task may be replaced while it is resumed
    if set(new.upstream) - set(old.upstream if old and is_altered else ()):
        after = before.changed([new], without=old)
        graph = after.graph(new)
        _check_links(after, new, len(graph))
        if any(task.is_root and task.is_resumed for task in graph):
            after.check_one_root(new)
        affected += graph
    allow_change(session, affected)


def allow_change(session: Session, graph: Iterable[Task]) -> None:
    if root := next((task for task in graph if task.is_root and task.is_resumed), None):
        session.allow(Leniency.CHANGE_RESUMED_GRAPH, root=session.catalog.qualified(root))


def check_room_for(session: Session, count: int) -> None:
    """Refuse to resume that many more tasks if they would pass the limit on resumed tasks."""
    if count + sum(task.is_resumed for task in session.catalog.all(Task, dropped=True)) > _MOST_RESUMED:
        raise invalid(f"An account cannot have more than {_MOST_RESUMED} resumed tasks", Condition.LIMIT_EXCEEDED)


def _check_place(task: Task) -> None:
    if task.predecessors and task.finalizes:
        raise invalid(f"Task {task.name} cannot both be a finalizer and have predecessors")
    for_roots = {
        "SCHEDULE": task.schedule,
        "CONFIG": task.config,
        "OVERLAP_POLICY": task.overlap,
        "ERROR_INTEGRATION": task.error_integration,
        "SUCCESS_INTEGRATION": task.success_integration,
        RETRIES: task.parameters.get(RETRIES),
        FAILURE_LIMIT: task.parameters.get(FAILURE_LIMIT),
    }
    for key, value in for_roots.items():
        if value is not None and not task.is_root:
            place = "has predecessors" if task.predecessors else "is a finalizer"
            raise invalid(f"{key} can be set only on a root task, and {task.name} {place}")


def _check_links(links: Links, task: Task, size: int) -> None:
    above = links.above(task)
    if any(task.id in ancestor.upstream for ancestor in links.with_ancestors(task)):
        raise closes_cycle(task)
    if task.finalizes and links.below(task):
        raise invalid(f"Task {task.name} cannot be a finalizer, since other tasks depend on it")
    if finalizer := links.finalizer(task):
        raise invalid(f"Task {task.name} must stay a root task, since it has the finalizer {finalizer.name}")
    for other in above:
        if other.finalizes:
            raise invalid(f"Task {other.name} is a finalizer, so no task can come after it")
        if task.finalizes and not other.is_root:
            raise invalid(f"Only a root task can have a finalizer, and {other.name} is a child")
        if task.finalizes and sum(bool(each.finalizes) for each in links.below(other)) > 1:
            raise invalid(f"Root task {other.name} already has a finalizer")
        if other.owner != task.owner:
            owners = f"{other.name} belongs to {other.owner} and {task.name} to {task.owner}"
            raise invalid(f"All tasks of a graph must have the same owner, but {owners}")
        if sum(not each.finalizes for each in links.below(other)) > _MOST_LINKS:
            raise invalid(
                f"Task {other.name} cannot have more than {_MOST_LINKS} child tasks", Condition.LIMIT_EXCEEDED
            )
    if len(above) > _MOST_LINKS:
        raise invalid(f"Task {task.name} cannot have more than {_MOST_LINKS} predecessors", Condition.LIMIT_EXCEEDED)
    if size > _MOST_TASKS:
        raise invalid(f"A task graph cannot have more than {_MOST_TASKS} tasks", Condition.LIMIT_EXCEEDED)
