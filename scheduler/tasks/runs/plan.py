"""The tasks that one run of a graph includes. They are fixed when the run is requested, whatever is altered later."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Self
from uuid import NAMESPACE_OID, uuid4, uuid5

from snowpond.engine.runtime.engine import Engine
from snowpond.scheduler.tasks.config import merged_config
from snowpond.scheduler.tasks.history.records import CONDITION_WAS_FALSE, Attempt, Origin, RunState, TaskRun
from snowpond.scheduler.tasks.links import links_in
from snowpond.scheduler.tasks.root_state import GraphVersion, current_version
from snowpond.scheduler.tasks.task import Task


@dataclass(frozen=True)
class GraphPlan:
    root: Task
    first: Task
    """The root, unless a child is executed."""
    tasks: Mapping[int, Task]
    """`first` and the enabled tasks below it, but for the finalizer."""
    predecessors: Mapping[int, list[int]]
    """The ids of each task's predecessors within `tasks`, by the task's id."""
    finalizer: Task | None
    version: GraphVersion
    takes_untouched: bool
    place: tuple[str, ...]
    """The names of the database and the schema."""
    catalog_version: int

    @classmethod
    def starting_at(cls, engine: Engine, first: Task, *, takes_untouched: bool = False) -> Self:
        catalog_version = engine.catalog.version
        links = links_in(engine, first.parent)
        _, *below = links.with_dependents(first)
        enabled = [task for task in below if task.is_resumed or (takes_untouched and task.untouched)]
        tasks = {task.id: task for task in (first, *(task for task in enabled if not task.finalizes))}
        root = links.root(first)
        return cls(
            root=root,
            first=first,
            tasks=tasks,
            predecessors={key: [each for each in task.predecessors if each in tasks] for key, task in tasks.items()},
            finalizer=next((task for task in enabled if task.finalizes), None),
            version=current_version(engine, links, root),
            takes_untouched=takes_untouched,
            place=engine.catalog.path(root)[:2],
            catalog_version=catalog_version,
        )

    @property
    def is_whole(self) -> bool:
        return self.first.id == self.root.id

    @property
    def is_standalone(self) -> bool:
        return len(self.version.revisions) == 1

    @property
    def dependents(self) -> list[Task]:
        _, *below = self.tasks.values()
        return [*below, self.finalizer] if self.finalizer else below

    def first_attempt(
        self, origin: Origin, due: datetime, next_due: datetime | None, config: str | None = None
    ) -> Attempt:
        database, schema = self.place
        root_uuid = self.root.uuid
        # History lists a scheduled run ahead of its time, under the id that it will have.
        group = uuid5(NAMESPACE_OID, f"{root_uuid} {due}") if origin is Origin.SCHEDULE else uuid4()
        return Attempt(
            database=database,
            schema=schema,
            root_name=self.root.name,
            root_uuid=root_uuid,
            first_task_id=self.first.id,
            takes_untouched=self.takes_untouched,
            graph_version=self.version.number,
            group_id=str(group),
            origin=origin,
            scheduled_time=due,
            next_scheduled_time=next_due,
            config=merged_config(self.root.config, config),
        )


def row_for(
    task: Task, attempt: Attempt, state: RunState, message: str | None = None, code: int | None = None
) -> TaskRun:
    return TaskRun(
        attempt=attempt,
        task_id=task.id,
        name=task.name,
        body=task.body,
        condition=task.condition,
        state=state,
        error_code=code,
        error_message=message,
    )


def row_for_false_condition(task: Task, attempt: Attempt) -> TaskRun:
    message = "Conditional expression for task evaluated to false."
    return row_for(task, attempt, RunState.SKIPPED, message, CONDITION_WAS_FALSE)
