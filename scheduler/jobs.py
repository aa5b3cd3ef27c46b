"""A job is one piece of unattended work. Its SQL runs in worker threads, which a cancel scope really interrupts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextvars import ContextVar, copy_context
from typing import TypeVar

import trio

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.threads import large_stacks
from snowpond.engine.model.identity import SYSTEM_USER, Namespace
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.rights import owner_of
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.secrets import storable

T = TypeVar("T")


class Job:
    def __init__(self, engine: Engine, workers: Executor) -> None:
        self.workers = workers
        self.scope = trio.CancelScope()
        self.ended = trio.Event()
        self.session_ids: set[int] = set()
        """The sessions that are running SQL for this job."""
        self._locks = engine.locks
        self._awaited: Job | None = None

    async def join(self, other: Job, until: trio.Event | None = None) -> None:
        """Wait until `other` has ended, or has set the event `until`, in a way that deadlock detection sees."""
        self._awaited = other
        self._locks.wake()
        try:
            await (until or other.ended).wait()
        finally:
            self._awaited = None

    def blockers(self) -> Iterator[int]:
        """The ids of the sessions that this job waits for, for deadlock detection. Any thread may call it."""
        yield from self.session_ids.copy()
        if awaited := self._awaited:
            yield from awaited.blockers()


CURRENT_JOB: ContextVar[Job] = ContextVar("job")


def unattended_session(
    engine: Engine, target: CatalogObject, warehouse: str | None = None, user: str | None = None
) -> Session:
    """A session in the schema of `target`, with its owner's role. Close it after use."""
    database, schema, _ = engine.catalog.path(target)
    principal = owner_of(engine.catalog, target, user or SYSTEM_USER)
    return Session(engine, principal, Namespace(database, schema), warehouse=warehouse)


def checked_sql(session: Session, text: str, what: str) -> str:
    """The text to keep, of SQL that will run unattended. It must parse, though what it names need not exist yet."""
    try:
        session.allow_all(session.parse(text).lenient_uses)
    except SqlError as error:
        if error.is_a(Condition.SYNTAX, Condition.UNSUPPORTED):
            error.message = f"In {what}: {error.message}"
            raise
    return storable(text)


def is_unattended() -> bool:
    """Whether the calling thread works for a job."""
    return CURRENT_JOB.get(None) is not None


async def in_worker(session: Session, work: Callable[[], T]) -> T:
    """Call `work`, which may block, in a thread. This returns only once that has returned.

    A cancelled scope cancels the session's statement. Work that succeeds all the same has committed, so its result is
    returned as if nothing had happened.
    """
    await trio.lowlevel.checkpoint_if_cancelled()
    job, token, returned = CURRENT_JOB.get(), trio.lowlevel.current_trio_token(), trio.Event()
    job.session_ids.add(session.branch_id)
    scope = session.cancel_scope()

    def work_in_scope() -> T:
        with scope:
            return work()

    with large_stacks():
        outcome = job.workers.submit(copy_context().run, work_in_scope)
    outcome.add_done_callback(lambda _: token.run_sync_soon(returned.set))
    try:
        await returned.wait()
    except trio.Cancelled:
        scope.cancel()
        with trio.CancelScope(shield=True):
            await returned.wait()
        if outcome.exception():
            raise
    finally:
        job.session_ids.discard(session.branch_id)
    return outcome.result()
