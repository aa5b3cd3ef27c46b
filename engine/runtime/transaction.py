"""Snowflake's transactions, over DuckDB's.

Each statement is a DuckDB transaction of its own that writes only to staging tables. That gives READ COMMITTED, and
undoes a failed statement alone. COMMIT then applies everything in one. A lone statement skips the staging.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from snowpond.engine.base.errors import SqlError
from snowpond.engine.duck.database import Arguments
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.storage.deltas import Counts, Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.locks import Holder
from snowpond.engine.storage.staging import Staging
from snowpond.engine.storage.store import Step
from snowpond.engine.storage.versions import ReadView

if TYPE_CHECKING:
    from snowpond.engine.runtime.plans import TablesBound
    from snowpond.engine.runtime.session import Session


class DefinitionChanged(Exception):
    """An object changed its shape or its name after the statement was bound. The session binds it again."""


class Savepoint(NamedTuple):
    step: int
    edits: int
    undo_actions: int


class LockRequest(NamedTuple):
    query_id: str
    acquired_on: datetime | None = None
    """None while it waits."""


@dataclass
class Transaction:
    session: Session
    id: int
    read_view: ReadView
    explicit: bool
    """It lasts until COMMIT or ROLLBACK, and not just for one statement."""
    name: str | None = None
    read_only: bool = False
    aborted: bool = False
    edits: list[Edit] = field(default_factory=list)
    """Edits that commit with the rows."""
    staged: dict[int, Staging] = field(default_factory=dict)
    savepoints: list[tuple[str, Savepoint]] = field(default_factory=list)
    undo_actions: list[Callable[[], None]] = field(default_factory=list)
    """Each takes back a change outside the store, such as PostgreSQL's SET. A rollback calls them, last first."""
    end_actions: list[Callable[[], None]] = field(default_factory=list)
    """Called when the transaction has ended, either way."""
    lock_requests: dict[int, LockRequest] = field(default_factory=dict)
    """By object id: the locks that it holds, and the one that it waits for."""
    _step: int = 0

    @property
    def is_empty(self) -> bool:
        return not (self.staged or self.edits or self.lock_requests)

    def move_to(self, branch: Session) -> None:
        self.session = branch
        branch.engine.locks.transfer(self.lock_requests, Holder(branch.branch_id, self.id))

    def lock(self, target: CatalogObject) -> None:
        """Wait until no other transaction has `target`, and keep it until this one ends."""
        if target.id in self.lock_requests:
            return
        session = self.session
        self.lock_requests[target.id] = LockRequest(session.running.id)
        try:
            session.engine.locks.acquire(
                target.id,
                f"{target.KIND.capitalize()} '{session.catalog.qualified(target)}'",
                Holder(session.branch_id, self.id),
                timeout=session.parameters["LOCK_TIMEOUT"],
                cancelled=session.cancelled,
            )
        except BaseException:
            del self.lock_requests[target.id]
            raise
        self.lock_requests[target.id] = LockRequest(session.running.id, session.engine.clock.now())

    def stage(self, delta: Delta, arguments: Arguments, sources: TablesBound) -> Counts:
        table = self._unchanged(delta.table)
        with self.session.cursor() as cursor:
            if table.id not in self.staged:
                depth = len(self.session.transactions.all_open)
                staging = Staging(f"s{self.session.branch_id}_{depth}_{table.id}", table)
                staging.create(cursor)
                self.staged[table.id] = staging
            staging = self.staged[table.id]
            staging.follow(cursor, table)
            staging.only_inserts &= delta.only_inserts
            self._step += 1
            own = {"first": self.session.engine.store.reserve_row_ids(table.id), "step": self._step}
            with sources.pinned(self.session, cursor):
                [counts] = cursor.run(delta.staged(staging.log), {**arguments, **own})
        return Counts(*counts)

    def commit_at_once(
        self,
        delta: Delta,
        arguments: Arguments,
        sources: TablesBound,
        edits: Sequence[Edit],
        confirm: Callable[[], None] | None,
    ) -> Counts:
        store, table_id = self.session.engine.store, delta.table.id
        with store.latched(table_id), self.session.cursor() as cursor:
            self._unchanged(delta.table)
            pin = partial(sources.pin, self.session) if sources.ids else None
            step = Step(
                delta.applied(), {**arguments, "first": store.reserve_row_ids(table_id)}, table_id, pin, confirm
            )
            commit = store.commit(cursor, [step], edits)
        self.session.transactions.record_commit(commit.version)
        return Counts(*commit.answers[0][0])

    def savepoint(self) -> Savepoint:
        return Savepoint(self._step, len(self.edits), len(self.undo_actions))

    def roll_back_to(self, savepoint: Savepoint) -> None:
        del self.edits[savepoint.edits :]
        while len(self.undo_actions) > savepoint.undo_actions:
            self.undo_actions.pop()()
        if self._step > savepoint.step:
            with self.session.engine.store.database.cursor() as cursor:
                for staging in self.staged.values():
                    staging.undo_after(cursor, savepoint.step)

    def roll_back(self) -> None:
        """Ends the transaction, and drops whatever was not applied."""
        engine = self.session.engine
        try:
            while self.staged:
                _, staging = self.staged.popitem()
                with suppress(SqlError), engine.store.database.cursor() as cursor:  # a broken database loses it anyway
                    staging.drop(cursor)
        finally:
            if self.lock_requests:
                engine.locks.release(self.lock_requests)
                self.lock_requests = {}
        for actions in (self.undo_actions, self.end_actions):
            while actions:
                actions.pop()()

    def apply(self) -> None:
        """Commit all that is staged. If it raises, nothing has changed."""
        if self.aborted:
            return
        if self.staged or self.edits:
            self._store()
        self.undo_actions.clear()

    def _store(self) -> None:
        store = self.session.engine.store
        with store.latched(*self.staged), self.session.cursor() as cursor:
            steps = []
            for table_id, staging in self.staged.items():
                if isinstance(table := self.session.engine.catalog.get(table_id), Table):
                    staging.follow(cursor, table)
                    steps.append(staging.commit_step())
            self.session.transactions.record_commit(store.commit(cursor, steps, self.edits).version)

    def _unchanged(self, table: Table) -> Table:
        current = self.session.engine.catalog.get(table.id)
        if not isinstance(current, Table) or current.dropped_on or current.columns != table.columns:
            raise DefinitionChanged
        if (current.parent, current.name) != (table.parent, table.name):
            raise DefinitionChanged
        return current
