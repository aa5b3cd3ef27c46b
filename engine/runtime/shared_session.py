"""A session that runs several statements at once, for clients with async queries or several threads.

    shared = SharedSession(engine.connect())
    handle = shared.submit(work, "CALL slow()", {})     # returns at once
    handle.wait(timeout=45)                             # False while it is still running
    handle.cancel()
    handle.result()                                     # what `work(session)` returned, or raises SqlError

Each statement runs in a worker thread, on a branch of the session (`Session.branch`). So it sees the session's
temporary objects, and the role, parameters and variables that held when it was submitted. What it changes of those
becomes the session's when it ends. A transaction is not shared but passed on: its statements take turns.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from contextvars import copy_context
from itertools import takewhile
from typing import Generic, TypeVar

from msgspec import Struct

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.threads import large_stacks
from snowpond.engine.base.types import Value
from snowpond.engine.model.identity import Namespace, Principal
from snowpond.engine.model.objects import ParameterValue
from snowpond.engine.model.statement_kinds import Verb
from snowpond.engine.runtime.cancellation import CancelScope
from snowpond.engine.runtime.session import Session

T = TypeVar("T")
_CANCEL_LATENCY_SECONDS = 0.05


class StatementHandle(Generic[T]):
    """A statement that was submitted. Any thread may use it."""

    def __init__(self, outcome: Future[T], scope: CancelScope) -> None:
        self._outcome, self._scope = outcome, scope

    def wait(self, timeout: float | None = None) -> bool:
        """Whether it has ended, after at most `timeout` seconds."""
        return bool(wait([self._outcome], timeout).done)

    def result(self) -> T:
        """Waits for its end. Raises the statement's SqlError."""
        return self._outcome.result()

    def cancel(self) -> None:
        """Returns at once. A statement that succeeds all the same has committed."""
        self._scope.cancel()


class _State(Struct, frozen=True):
    """What a statement can change of its session, as it was before the statement."""

    principal: Principal
    namespace: Namespace
    warehouse: str | None
    parameters: Mapping[str, ParameterValue]
    variables: Mapping[str, Value]
    last_query_id: str | None

    @staticmethod
    def of(session: Session) -> _State:
        last = session.query_ids[-1] if session.query_ids else None
        parameters, variables = session.parameters.own, dict(session.variables)
        return _State(session.principal, session.namespace, session.warehouse, parameters, variables, last)

    def copy_changes(self, branch: Session, to: Session) -> None:
        """Only what `branch` changed, so as not to undo what other statements did meanwhile."""
        if branch.principal != self.principal:
            to.use_principal(branch.principal)
        if branch.namespace != self.namespace:
            to.use_namespace(branch.namespace)
        if branch.warehouse != self.warehouse:
            to.use_warehouse(branch.warehouse)
        to.parameters.set(_changed(self.parameters, branch.parameters.own))
        to.parameters.unset(*self.parameters.keys() - branch.parameters.own.keys())
        to.variables.update(_changed(self.variables, branch.variables))
        for name in self.variables.keys() - branch.variables.keys():
            to.variables.pop(name, None)
        newest_first = list(takewhile(lambda query_id: query_id != self.last_query_id, reversed(branch.query_ids)))
        to.query_ids.extend(reversed(newest_first))


class SharedSession:
    """Any thread may use it. Once it has `session`, run nothing on that directly."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._changed = threading.Condition()
        self._scopes: dict[Session, CancelScope] = {}
        """Of the branches at work."""
        self._queue: list[Session] = []
        """The branches that need the session's transaction. The first has it."""
        self._is_closed = False
        self._context = copy_context()
        """Workers see the context variables of whoever opened the session."""

    def submit(
        self, work: Callable[[Session], T], text: str, parameters: Mapping[str, ParameterValue]
    ) -> StatementHandle[T]:
        """`work` runs `text` on the branch that it is given, and reads the result. `parameters` hold for it alone."""
        with self._changed:
            branch = self._branch(parameters)
            scope = self._scopes[branch]
            if self._in_transaction or not (branch.parameters["AUTOCOMMIT"] or _is_query(branch, text)):
                self._queue.append(branch)
        with large_stacks():
            return StatementHandle(
                self.session.engine.workers.submit(self._context.copy().run, self._run, branch, work), scope
            )

    def close(self) -> None:
        """Cancel what is running, wait for that, and close the session."""
        with self._changed:
            self._is_closed = True
            for scope in self._scopes.values():
                scope.cancel()
            self._changed.wait_for(lambda: not self._scopes)
            self.session.close()

    @property
    def _in_transaction(self) -> bool:
        return any(
            each.explicit for holder in (self.session, *self._queue[:1]) for each in holder.transactions.all_open
        )

    def _branch(self, parameters: Mapping[str, ParameterValue]) -> Session:
        if self._is_closed:
            raise invalid("The session is closed", Condition.WRONG_STATE)
        branch = self.session.branch()
        branch.parameters.set(parameters)
        self._scopes[branch] = branch.cancel_scope()
        return branch

    def _run(self, branch: Session, work: Callable[[Session], T]) -> T:
        before = _State.of(branch)
        try:
            with self._scopes[branch], self._with_transaction(branch):
                return work(branch)
        finally:
            self._end(branch, before)

    @contextmanager
    def _with_transaction(self, branch: Session) -> Iterator[None]:
        with self._changed:
            while branch in self._queue[1:]:
                branch.check_cancelled()
                self._changed.wait(_CANCEL_LATENCY_SECONDS)
            if branch in self._queue:
                self.session.transactions.hand_over(branch.transactions)
        try:
            yield
        finally:
            with self._changed:
                self._take_transaction(branch)

    def _take_transaction(self, branch: Session) -> None:
        if branch.transaction is None:
            return
        if self._queue[:1] == [branch] or not (self._queue or self.session.transaction):
            branch.transactions.hand_over(self.session.transactions)
        elif not branch.transaction.is_empty:  # an empty one is a BEGIN within a transaction, which does nothing
            message = "Another statement of the session began a transaction meanwhile, so this one's was rolled back"
            raise invalid(message, Condition.INVALID_TRANSACTION_STATE)

    def _end(self, branch: Session, before: _State) -> None:
        try:
            branch.close()
        finally:
            with self._changed:
                before.copy_changes(branch, to=self.session)
                del self._scopes[branch]
                self._queue = [each for each in self._queue if each is not branch]
                self._changed.notify_all()


def _changed(before: Mapping[str, T], after: Mapping[str, T]) -> dict[str, T]:
    return {name: value for name, value in after.items() if before.get(name) != value}


def _is_query(session: Session, text: str) -> bool:
    """With AUTOCOMMIT off, any other statement may begin the session's transaction."""
    with suppress(SqlError):
        return session.parse(text).statement_kind.verb is Verb.SELECT
    return False
