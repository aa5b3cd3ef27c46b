"""The one owner of a session's transaction state. Every change of that state is a method here.

    none ---- begin ----> explicit ---- commit, roll_back, DDL ----> none
    none ---- atomic ---> implicit ---- the end of the block ------> none
    explicit -- suspend -> none, or a procedure's own transaction -- resume -> explicit

A failed statement is undone alone. Under TRANSACTION_ABORT_ON_ERROR it aborts the transaction, which can then only end.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.transaction import Savepoint, Transaction
from snowpond.engine.storage.versions import ReadView

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session


class Transactions:
    def __init__(self, session: Session) -> None:
        self._session, self._store = session, session.engine.store
        self._current: Transaction | None = None
        self._suspended: list[Transaction] = []
        self._last_commit = 0

    @property
    def current(self) -> Transaction | None:
        return self._current

    @property
    def all_open(self) -> list[Transaction]:
        """Those of the callers of a procedure too. Any thread may ask."""
        return list(filter(None, [*self._suspended, self._current]))

    @property
    def last_commit(self) -> int:
        """The version of the session's latest commit, where AT and BEFORE (STATEMENT => ...) will find a statement."""
        return self._last_commit

    def record_commit(self, version: int) -> int:
        """Returns `last_commit`, which never goes back."""
        self._last_commit = max(self._last_commit, version)
        return self._last_commit

    def begin(self) -> Transaction:
        if self._current is None:
            view = ReadView(self._store.snapshot())
            self._current = Transaction(self._session, self._store.next_version(), view, explicit=True)
        return self._current

    def commit(self) -> None:
        transaction, self._current = self._current, None
        if transaction:
            if transaction.explicit:  # it is over even if this fails
                self._session.running.mark_not_retryable()
            try:
                with_retries(self._session, transaction.apply)
            finally:
                transaction.roll_back()

    def commit_before_ddl(self) -> None:
        if self._current:  # CREATE TABLE AS still reads a stream as of BEGIN
            self._session.running.read_view = self._current.read_view
        self.commit()

    def roll_back(self) -> None:
        transaction, self._current = self._current, None
        if transaction:
            transaction.roll_back()

    def roll_back_all(self) -> None:
        self.roll_back()
        while self._suspended:
            self._suspended.pop().roll_back()

    def statement_failed(self) -> None:
        if self._current and self._session.parameters["TRANSACTION_ABORT_ON_ERROR"]:
            self._current.aborted = True

    @contextmanager
    def atomic(self) -> Iterator[Transaction]:
        """The block's writes and edits happen together or not at all, in the open transaction if there is one."""
        if transaction := self._current:
            savepoint = transaction.savepoint()
            try:
                yield transaction
            except BaseException:
                self._undo(transaction, savepoint)
                raise
            return
        view = self._session.running.read_view.copy()  # a retry must not find streams consumed
        self._current = Transaction(self._session, self._store.next_version(), view, explicit=False)
        try:
            yield self._current
        except BaseException:
            self.roll_back()
            raise
        self.commit()

    def suspend(self) -> None:
        """Set the open transaction aside, with its locks, until `resume`."""
        assert self._current
        self._suspended.append(self._current)
        self._current = None

    def resume(self) -> None:
        assert self._current is None
        self._current = self._suspended[-1]
        self._suspended.pop()

    def hand_over(self, other: Transactions) -> None:
        """Give the open transaction, if there is one, to another branch of the session."""
        if transaction := self._current:
            assert other._current is None
            transaction.move_to(other._session)
            other._current, self._current = transaction, None

    def _undo(self, transaction: Transaction, savepoint: Savepoint) -> None:
        try:
            with_retries(self._session, partial(transaction.roll_back_to, savepoint))
        except SqlError as error:
            transaction.aborted |= error.is_a(Condition.OUT_OF_MEMORY, Condition.CANCELLED)  # the rows are still staged
            raise
