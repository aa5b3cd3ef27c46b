"""What is stored about a root task between runs: its graph's version, its failures and its last runs."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from msgspec import Struct

from snowpond.engine.base.data import replace
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.scheduler.tasks.links import Links
from snowpond.scheduler.tasks.task import Task


@dataclass(frozen=True)
class GraphVersion:
    """A numbered snapshot of a graph's definitions. It is saved when the root is resumed or run."""

    number: int
    revisions: Mapping[int, int]
    """Of each task, by its id."""
    fixed_on: datetime


class RootState(Struct, frozen=True, kw_only=True):
    """Only the scheduler's thread changes it."""

    failures: int = 0
    failures_since: datetime | None = None
    """The time of the RESUME from which `failures` counts."""
    executed_on: datetime | None = None
    """EXECUTE TASK takes the place of the next scheduled run, so an interval counts from here."""
    triggered_on: datetime | None = None
    last_good_group: str | None = None
    last_good_time: datetime | None = None


_INITIAL_STATE = RootState()


def versions(engine: Engine) -> Journal[GraphVersion]:
    return engine.store.journal("task_graph_versions", GraphVersion)


def current_version(engine: Engine, links: Links, root: Task) -> GraphVersion:
    """The version that was saved last, or the next one if the graph has changed since."""
    last = versions(engine).get(root.id)
    revisions = {task.id: task.revision for task in links.with_dependents(root)}
    if last and last.revisions == revisions:
        return last
    return GraphVersion(last.number + 1 if last else 1, revisions, engine.clock.now())


def save_version(engine: Engine, root: Task, version: GraphVersion) -> list[Edit]:
    last = versions(engine).get(root.id)
    return [] if last and last.number >= version.number else [versions(engine).put(root.id, version)]


def _root_states(engine: Engine) -> Journal[RootState]:
    return engine.store.journal("task_progress", RootState)


def root_state_of(engine: Engine, root: Task) -> RootState:
    return _root_states(engine).get(root.id) or _INITIAL_STATE


def update_root_state(engine: Engine, root: Task, **changes: Any) -> list[Edit]:
    """The edits that store the changes. There are none for a root that was dropped while it ran."""
    if engine.catalog.get(root.id) is None:
        return []
    return [_root_states(engine).put(root.id, replace(root_state_of(engine, root), **changes))]


def _forget(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    if isinstance(target, Task):
        yield versions(engine).remove(target.id)
        yield _root_states(engine).remove(target.id)


lifetimes.ON_ERASE.append(_forget)
