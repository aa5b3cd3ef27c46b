"""How the tasks of one schema are linked into graphs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.runtime.engine import Engine
from snowpond.scheduler.tasks.task import Task


class Links:
    """A snapshot of the links between tasks. Each list starts with the given task, and is in breadth-first order."""

    def __init__(self, tasks: Iterable[Task]) -> None:
        self.tasks = {task.id: task for task in tasks}
        self._below: defaultdict[int, list[Task]] = defaultdict(list)
        for task in self.tasks.values():
            for above in task.upstream:
                self._below[above].append(task)

    def changed(self, tasks: Iterable[Task], without: Task | None = None) -> Links:
        """The links as they will be once `without` is gone and `tasks` are saved."""
        kept = {key: task for key, task in self.tasks.items() if not (without and key == without.id)}
        return Links((kept | {task.id: task for task in tasks}).values())

    def above(self, task: Task) -> list[Task]:
        return [self.tasks[each] for each in task.upstream if each in self.tasks]

    def below(self, task: Task) -> list[Task]:
        """Its children and its finalizer."""
        return self._below.get(task.id, [])

    def finalizer(self, root: Task) -> Task | None:
        return next((each for each in self.below(root) if each.finalizes), None)

    def with_ancestors(self, task: Task) -> list[Task]:
        return _reachable(task, self.above)

    def with_dependents(self, task: Task) -> list[Task]:
        return _reachable(task, self.below)

    def graph(self, task: Task) -> list[Task]:
        return _reachable(task, lambda each: self.above(each) + self.below(each))

    def root(self, task: Task) -> Task:
        """The first that is found: a graph that is still being built may have several."""
        while above := self.above(task):
            task = above[0]
        return task

    def check_one_root(self, task: Task) -> None:
        if len(roots := [each.name for each in self.graph(task) if each.is_root]) > 1:
            message = f"The graph of task {task.name} has more than one root task: {', '.join(sorted(roots))}"
            raise SqlError(
                message, Condition.WRONG_STATE, hint="Link them with ADD AFTER, or part them with REMOVE AFTER."
            )


class _Cache:
    def __init__(self, engine: Engine) -> None:
        self.latest: tuple[int, dict[int, Links]] = -1, {}


def links_in(engine: Engine, schema_id: int) -> Links:
    cache, version = engine.service(_Cache), engine.catalog.version
    cached_version, by_schema = cache.latest
    if cached_version != version:
        cache.latest = version, (by_schema := {})
    if schema_id not in by_schema:
        by_schema[schema_id] = Links(engine.catalog.children(schema_id, Task))
    return by_schema[schema_id]


def _reachable(start: Task, neighbours: Callable[[Task], list[Task]]) -> list[Task]:
    found, seen = [start], {start.id}
    for task in found:
        for neighbour in neighbours(task):
            if neighbour.id not in seen:
                seen.add(neighbour.id)
                found.append(neighbour)
    return found
