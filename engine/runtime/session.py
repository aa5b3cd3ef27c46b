"""A session: where it stands, what it has set, its transaction, and the way of one statement through the engine."""

from __future__ import annotations

import logging
from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from threading import Event, RLock
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from msgspec import field

from snowpond.engine.base.conveniences import Convenience
from snowpond.engine.base.data import Struct
from snowpond.engine.base.errors import NO_ROOM, SqlError, State, disk_full, internal_error, invalid
from snowpond.engine.base.settings import Style
from snowpond.engine.base.types import Value
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.duck.database import Cursor
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.objects import CatalogObject, Database, Role, Schema, Warehouse
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import UNKNOWN, StatementKind
from snowpond.engine.runtime import dispatch, lifetimes
from snowpond.engine.runtime.dispatch import Definition, Description, Inquiry, Statement
from snowpond.engine.runtime.history import QueryRecord
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.state import SessionParameters
from snowpond.engine.runtime.transaction import Savepoint, Transaction
from snowpond.engine.storage.versions import Snapshot
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.secrets import redacted

if TYPE_CHECKING:
    from datetime import datetime

    from snowpond.engine.runtime.engine import Engine

_log = logging.getLogger(__name__)
_LONGEST_TIMEOUT_SECONDS = 604_800


class Running(Struct):
    """The statement that a session is running. What it reads of the world, it reads once."""

    id: str
    started: datetime
    streamed: bool = False
    """The caller reads the result piece by piece."""
    kind: StatementKind = UNKNOWN
    catalog: Catalog | None = None
    """Set within `Session.catalog_snapshot`."""
    snapshot: Snapshot | None = None
    pinned: dict[int, Any] = field(default_factory=dict)


class Session:
    def __init__(
        self,
        engine: Engine,
        *,
        user: str,
        style: Style = Style.SNOWFLAKE,
        on_notice: Callable[[str], None] = lambda message: None,
    ) -> None:
        self.id: int = next(engine.session_ids)
        self.engine: Engine = engine
        self.notice = on_notice
        self.user = user
        self.role = "ACCOUNTADMIN"
        self.warehouse: str | None = "COMPUTE_WH"
        self.database: str | None = None
        self.schema: str | None = None
        self.parameters: SessionParameters = SessionParameters(engine.catalog)
        self.parameters.set({"CLIENT_STYLE": style.value})
        self.variables: dict[str, Value] = {}
        self.attachments: dict[type, Any] = {}
        """State that other parts keep with the session, by its class: the task run, the procedure calls."""
        self.guards: list[Callable[[Statement], None]] = []
        """Each sees every statement before it runs, and may refuse it."""
        self.transaction: Transaction | None = None
        self.suspended_transactions: list[Transaction] = []
        """Callers' transactions, while a procedure has one of its own."""
        self.has_temporary_objects: bool = False
        self.query_ids: deque[str] = deque(maxlen=10_000)
        self.last_commit: int = 0
        self.lasting_effects: int = 0
        """Rises with what a statement's failure would not undo, such as another that it ran. It is then not retried."""
        self.running: Running = Running("", engine.clock.now())
        self.cancelled: Event = Event()
        self._cursors: set[Cursor] = set()
        self._interrupting = RLock()
        """Keeps a cursor from passing to another session just as it is interrupted."""
        self._depth = 0
        engine.sessions[self.id] = self

    @property
    def style(self) -> Style:
        return Style(self.parameters["CLIENT_STYLE"])

    @property
    def catalog(self) -> Catalog:
        """The latest catalog, except within `catalog_snapshot`. Whoever holds its lock always reads the latest."""
        snapshot = self.running.catalog
        return self.engine.catalog if snapshot is None or snapshot.lock.is_held_by_this_thread else snapshot

    @contextmanager
    def catalog_snapshot(self) -> Iterator[None]:
        """In the block, the running statement sees one state of the catalog, whatever other sessions commit."""
        running, outer = self.running, self.running.catalog
        running.catalog = self.catalog.snapshot()
        try:
            yield
        finally:
            running.catalog = outer

    @property
    def lookup(self) -> Lookup:
        path = self.parameters["SEARCH_PATH"]
        return Lookup(self.catalog.snapshot(), self.database, self.schema, self.id, self.found_in_other_case, path)

    @property
    def in_transaction(self) -> bool:
        return self.transaction is not None and self.transaction.explicit

    def execute(
        self, statement: str | Statement, binds: Binds = NO_BINDS, *, stream: bool = False, query_id: str | None = None
    ) -> Result:
        """Run one statement, also from within another. It raises SqlError and nothing else.

        With `stream`, rows are fetched as they are read: read them all, or close the result.
        """
        text = statement if isinstance(statement, str) else statement.text
        outer, start, commit_before = self.running, perf_counter(), self.last_commit
        self.lasting_effects += 1
        self.running = Running(query_id or str(uuid4()), self.engine.clock.now(), stream)
        result: Result | None = None
        failure: SqlError | None = None
        try:
            with self._supervised():
                result = self._run(self.parse(text, binds) if isinstance(statement, str) else statement, binds)
            result.query_id = self.running.id
            self.engine.results.keep(result)
            return result
        except SqlError as error:
            failure = error
            if self.transaction and self.parameters["TRANSACTION_ABORT_ON_ERROR"]:
                self.transaction.aborted = True
            raise
        finally:
            self._record(text, result, failure, perf_counter() - start, committed=self.last_commit != commit_before)
            self.running = outer

    def parse(self, text: str, binds: Binds = NO_BINDS) -> Statement:
        return dispatch.parse(self, text, binds)

    def describe(self, text: str, binds: Binds = NO_BINDS) -> Description:
        """What a statement would answer, without running it. A bind of type NULL has its type inferred."""
        with self._supervised():
            self.running = Running("", self.engine.clock.now())
            return with_retries(self, partial(self.parse(text, binds).describe, self, binds))

    def peek(self, text: str, binds: Binds = NO_BINDS) -> Result:
        """Run a statement that stays out of QUERY_HISTORY, and crowds out no result of RESULT_SCAN."""
        with self._supervised():
            self.running = Running("", self.engine.clock.now())
            return self._run(self.parse(text, binds), binds)

    def cancel(self) -> None:
        """Stop the running statement, from any thread. DuckDB can miss one call, so repeat it until that ends."""
        self.cancelled.set()
        with self._interrupting:
            for cursor in list(self._cursors):
                cursor.interrupt()
        self.engine.locks.wake()

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise SqlError("SQL execution canceled", State.CANCELLED)

    def close(self) -> None:
        """Roll back, free the locks and drop the temporary objects."""
        if self.engine.sessions.pop(self.id, None):
            self.roll_back()
            while self.suspended_transactions:
                self.suspended_transactions.pop().roll_back()
            lifetimes.drop_temporary_objects(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def use(self, target: CatalogObject) -> None:
        if isinstance(target, Database):
            public = self.lookup.child(target.id, Schema, Ident("PUBLIC"))
            self.database, self.schema = target.name, public.name if public else None
        elif isinstance(target, Schema):
            self.database, self.schema = self.catalog.path(target)
        elif isinstance(target, Warehouse):
            self.warehouse = target.name
        elif isinstance(target, Role):
            self.role = target.name

    def variable(self, name: str) -> Value:
        if name not in self.variables:
            raise invalid(f"Session variable '${name}' does not exist", State.UNDEFINED_OBJECT)
        return self.variables[name]

    def allow(self, convenience: Convenience, **details: object) -> None:
        """Refuse under `--strict`. Otherwise say what Snowflake would do, and go on."""
        if self.engine.settings.strict:
            raise convenience.refusal(**details)
        self.notice(convenience.notice(**details))

    def allow_postgres(self, what: str) -> None:
        """Go on with something that only PostgreSQL has. Clients need it, so `--strict` only remarks on it."""
        if self.engine.settings.strict:
            self.notice(Convenience.POSTGRES_SYNTAX.notice(what=what))

    def found_in_other_case(self, written: str, found: str) -> None:
        if self.style is Style.SNOWFLAKE:
            self.allow(Convenience.OTHER_CASE, written=written, found=found)

    @contextmanager
    def cursor(self) -> Iterator[Cursor]:
        """A DuckDB cursor in this session's time zone, which `cancel` interrupts."""
        with self.engine.store.database.cursor(self.parameters["TIMEZONE"]) as cursor:
            self._cursors.add(cursor)
            try:
                self.check_cancelled()
                yield cursor
            finally:
                with self._interrupting:
                    self._cursors.discard(cursor)

    def snapshot(self) -> Snapshot:
        """What had been committed at BEGIN, or else when the running statement first asked."""
        if self.transaction and self.transaction.snapshot:
            return self.transaction.snapshot
        self.running.snapshot = self.running.snapshot or self.engine.store.snapshot()
        return self.running.snapshot

    @property
    def pinned(self) -> dict[int, Any]:
        """What was read of objects, by id, where every later read in the transaction or statement must agree."""
        return (self.transaction or self.running).pinned

    @contextmanager
    def ignoring_transaction(self) -> Iterator[None]:
        """What is bound in the block reads only committed rows."""
        transaction, self.transaction = self.transaction, None
        try:
            yield
        finally:
            self.transaction = transaction

    def begin(self) -> Transaction:
        if self.transaction is None:
            store = self.engine.store
            self.transaction = Transaction(self, store.next_version(), explicit=True, snapshot=store.snapshot())
        return self.transaction

    def commit(self) -> None:
        transaction, self.transaction = self.transaction, None
        if transaction:
            self.lasting_effects += transaction.explicit  # it is over even if this fails
            try:
                with_retries(self, transaction.apply)
            finally:
                transaction.roll_back()

    def roll_back(self) -> None:
        transaction, self.transaction = self.transaction, None
        if transaction:
            transaction.roll_back()

    @contextmanager
    def atomic(self) -> Iterator[Transaction]:
        """The block's writes and edits happen together or not at all, in the open transaction if there is one."""
        if transaction := self.transaction:
            savepoint = transaction.savepoint()
            try:
                yield transaction
            except BaseException:
                self._undo(transaction, savepoint)
                raise
            return
        pinned = dict(self.running.pinned)
        self.transaction = Transaction(self, self.engine.store.next_version(), explicit=False, pinned=pinned)
        try:
            yield self.transaction
        except BaseException:
            self.roll_back()
            raise
        self.commit()

    def plan_key(self) -> Hashable:
        """All that binding may depend on, besides the statement and the types of its binds."""
        staged = tuple(s.name for s in self.transaction.staged.values()) if self.transaction else ()
        own = self.id if self.has_temporary_objects else None
        return self.catalog.version, self.database, self.schema, self.parameters.key, staged, own

    def _undo(self, transaction: Transaction, savepoint: Savepoint) -> None:
        try:
            with_retries(self, partial(transaction.roll_back_to, savepoint))
        except SqlError as error:
            transaction.aborted |= error.state in (State.OUT_OF_MEMORY, State.CANCELLED)  # the rows are still staged
            raise

    def _run(self, statement: Statement, binds: Binds) -> Result:
        self.running.kind = kind = statement.statement_kind
        self.check_cancelled()
        for guard in self.guards:
            guard(statement)
        statement.enter(self)
        waits_for_memory = not isinstance(statement, Definition)  # DDL may fail between two commits
        result = with_retries(self, partial(self._attempt, statement, binds), waits_for_memory=waits_for_memory)
        if result.kind is UNKNOWN:
            result.kind = kind
        return result

    def _attempt(self, statement: Statement, binds: Binds) -> Result:
        with self.catalog_snapshot() if isinstance(statement, Inquiry) else nullcontext():
            return statement.run(self, binds)

    @contextmanager
    def _supervised(self) -> Iterator[None]:
        """Times the outermost statement, and turns whatever goes wrong into a SqlError."""
        self._depth += 1
        try:
            if self._depth > 1:
                yield
            else:
                self.cancelled.clear()
                with self._timed():
                    yield
        except SqlError:
            raise
        except RecursionError:
            raise SqlError("The statement is nested too deeply", State.TOO_COMPLEX) from None
        except Exception as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise disk_full() from error
            _log.exception("Internal error")
            raise internal_error() from error
        finally:
            self._depth -= 1

    @contextmanager
    def _timed(self) -> Iterator[None]:
        name = "STATEMENT_TIMEOUT_IN_SECONDS"
        limits = [self.parameters[name]]
        limits += [w.parameters.get(name) for w in self.catalog.named(0, Warehouse.NAMESPACE, self.warehouse or "")]
        seconds = min(filter(None, limits), default=_LONGEST_TIMEOUT_SECONDS)
        deadline = perf_counter() + seconds
        try:
            with self.engine.timeouts.after(seconds, self.cancel):
                yield
        except SqlError as error:
            if error.state is State.CANCELLED and perf_counter() >= deadline:
                message = (
                    f"Statement reached its statement or warehouse timeout of {seconds} second(s) and was canceled."
                )
                raise SqlError(message, State.CANCELLED, code=630) from None
            raise

    def _record(
        self, text: str, result: Result | None, failure: SqlError | None, seconds: float, *, committed: bool
    ) -> None:
        self.query_ids.append(self.running.id)
        self.engine.queries.add(
            QueryRecord(
                id=self.running.id,
                text=redacted(text),
                command=str(result.kind if result else self.running.kind),
                session_id=self.id,
                user=self.user,
                role=self.role,
                database=self.database,
                schema=self.schema,
                warehouse=self.warehouse,
                tag=self.parameters["QUERY_TAG"],
                started=self.running.started,
                ended=self.engine.clock.now(),
                elapsed_ms=seconds * 1000,
                rows=result.affected if result else None,
                error_code=failure.history_code if failure else None,
                error_message=str(failure) if failure else None,
                version=self.last_commit if committed else self.engine.store.latest_version,
                committed=committed,
            )
        )
