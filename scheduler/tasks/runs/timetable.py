"""When each resumed root is next due: by its schedule, or by a commit to a table under one of its streams."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from threading import Lock

from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.time_travel.stream import Stream
from snowpond.engine.model.objects import Database, Schema
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.store import Commit
from snowpond.scheduler.tasks.conditions import is_triggered, streams_in
from snowpond.scheduler.tasks.root_state import root_state_of
from snowpond.scheduler.tasks.schedules import parse_schedule
from snowpond.scheduler.tasks.task import TRIGGER_INTERVAL, Task

_TASKS = f"catalog/{Task.KIND}"
_LONGEST_TIME_BETWEEN_CHECKS = timedelta(hours=12)
"""A trigger's condition is checked at least this often, which keeps its streams from going stale."""


class Timetable:
    """Any thread may call `notice` and `next_scheduled`. Only the scheduler's thread may call the rest."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._opened = engine.clock.now()
        """When the server started. Runs that were missed before then are not made up."""
        self._due: dict[int, datetime] = {}
        self._served_until: dict[int, datetime] = {}
        self._watchers: defaultdict[int, set[int]] = defaultdict(set)
        """The triggered roots that a table's commits may concern."""
        self._triggered: set[int] = set()
        self._changes_lock = Lock()
        self._changed_tasks = {task.id for task in engine.catalog.all(Task) if task.is_resumed}
        self._changed_tables: dict[int, datetime] = {}
        self._names_changed = False

    def notice(self, commit: Commit) -> bool:
        tables = [table for table in commit.changed_tables if table in self._watchers]
        tasks = [int(edit.key) for edit in commit.edits if edit.collection == _TASKS]
        names_changed = any(isinstance(edit.record, Stream | Schema | Database) for edit in commit.edits)
        if not (tables or tasks or names_changed):
            return False
        now = self._engine.clock.now()
        with self._changes_lock:
            self._changed_tables = dict.fromkeys(tables, now) | self._changed_tables
            self._changed_tasks.update(tasks)
            self._names_changed |= names_changed
        return True

    def next_due(self, busy: Iterable[int]) -> datetime | None:
        """Triggered runs never overlap, so a triggered root that is `busy` is not due."""
        self._apply_changes()
        held = self._triggered.intersection(busy)
        return min(
            (due for key, due in self._due.items() if key not in held) if held else self._due.values(), default=None
        )

    def take_due(self, instant: datetime, busy: Iterable[int]) -> list[tuple[Task, datetime]]:
        """The roots that are due by `instant`, in order, with their due times. They are due no more."""
        held, taken = self._triggered.intersection(busy), []
        for due, key in sorted((due, key) for key, due in self._due.items() if due <= instant and key not in held):
            self._served_until[key] = instant
            del self._due[key]
            if (root := self._resumed_root(key)) is None:
                continue
            taken.append((root, due))
            if following := instant + _LONGEST_TIME_BETWEEN_CHECKS if is_triggered(root) else self.next_scheduled(root):
                self._due[key] = following
        return taken

    def next_scheduled(self, root: Task, after: datetime | None = None) -> datetime | None:
        if root.resumed_on is None or root.schedule is None:
            return None
        start = max(root.resumed_on, root_state_of(self._engine, root).executed_on or root.resumed_on)
        after = after or max(start, self._served_until.get(root.id, self._opened))
        return parse_schedule(root.schedule).next_after(after, start)

    def reschedule(self, task_id: int) -> None:
        """Work out a task's due time afresh. A trigger's condition is checked as soon as it may be."""
        self._due.pop(task_id, None)
        self._triggered.discard(task_id)
        root = self._resumed_root(task_id)
        if root and is_triggered(root):
            self._triggered.add(root.id)
            for table in self._watched_tables(root):
                self._watchers[table].add(root.id)
            self._ask_for_check(root, self._engine.clock.now())
        elif root and (due := self.next_scheduled(root)):
            self._due[root.id] = due

    def _apply_changes(self) -> None:
        with self._changes_lock:
            tasks, tables = (
                self._changed_tasks | (self._triggered if self._names_changed else set()),
                self._changed_tables,
            )
            self._changed_tasks, self._changed_tables, self._names_changed = set(), {}, False
        for task_id in tasks:
            self.reschedule(task_id)
        for table, instant in tables.items():
            self._watchers[table] &= self._triggered
            for root in filter(None, map(self._resumed_root, self._watchers[table])):
                self._ask_for_check(root, instant)

    def _ask_for_check(self, root: Task, instant: datetime) -> None:
        if last := root_state_of(self._engine, root).triggered_on:
            interval = timedelta(seconds=int(self._engine.catalog.parameter(root, TRIGGER_INTERVAL)))
            instant = max(instant, last + min(interval, _LONGEST_TIME_BETWEEN_CHECKS))
        self._due[root.id] = min(instant, self._due.get(root.id, instant))

    def _resumed_root(self, task_id: int) -> Task | None:
        task = self._engine.catalog.live(Task, task_id)
        return task if task and task.is_root and task.is_resumed else None

    def _watched_tables(self, root: Task) -> list[int]:
        lookup = Lookup.for_definition(self._engine.catalog, root)
        tables: list[int] = []
        for name in streams_in(root.condition or ""):
            with suppress(SqlError):  # the check will fail, and its row will say why
                tables += lookup.get(Stream, name).tables
        return tables
