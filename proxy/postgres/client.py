"""A signed-in client: its session, its prepared statements and portals, and how its work is cancelled."""

import secrets
from math import inf
from threading import Lock
from typing import Self

from buenavista.postgres import BVContext, TransactionStatus

from snowpond.engine.base.errors import SqlError, State, invalid, unsupported
from snowpond.engine.runtime.session import Session
from snowpond.proxy.postgres.limits import Limits
from snowpond.proxy.postgres.portal import Portal
from snowpond.proxy.postgres.prepared import Prepared
from snowpond.proxy.postgres.protocol.channel import Channel
from snowpond.proxy.postgres.settings import ClientSettings


class Client(BVContext):  # type: ignore[misc]
    """As a context manager, it marks the work that a cancel request may stop."""

    session: Session
    stmts: dict[str, Prepared]
    portals: dict[str, Portal]
    has_error: bool
    """An extended query failed, so messages are skipped until Sync."""

    def __init__(self, session: Session, channel: Channel, limits: Limits, params: dict[str, str]) -> None:
        super().__init__(session, None, params)
        self.process_id, self.secret_key = session.id, secrets.randbits(32)
        self.channel = channel
        self.limits = limits
        self.settings = ClientSettings.of(session)
        self.first_parameters = session.parameters.own
        self.first_place = session.role, session.warehouse, session.database, session.schema
        self._is_working = self._is_cancelled = False
        self._cancelling = Lock()
        session.attachments[Client] = self

    @classmethod
    def of(cls, session: Session, what: str) -> Self:
        """The client behind a session. A task has none, so `what` is refused there."""
        client: Self | None = session.attachments.get(Client)
        if client is None:
            raise unsupported(f"{what} with no PostgreSQL client connected")
        return client

    @property
    def patience(self) -> float:
        """Seconds for which the client may stay silent. There is a limit while it could be holding others up."""
        if self.session.transaction is None:
            return inf
        return min(self.settings.idle_seconds, self.limits.idle_transaction_seconds)

    def __enter__(self) -> None:
        self._is_working = True

    def __exit__(self, *exception: object) -> None:
        with self._cancelling:
            self._is_working = self._is_cancelled = False

    def cancel(self) -> None:
        """Stop the work in hand, and none that comes after it. For any thread."""
        with self._cancelling:
            if self._is_working:
                self._is_cancelled = True
                self.session.cancel()

    def watch(self) -> None:
        """Repeat a cancel, which DuckDB can miss, and stop work that no one waits for. For any thread."""
        with self._cancelling:
            if self._is_working and (self._is_cancelled or self.channel.is_abandoned()):
                self._is_cancelled = True
                self.session.cancel()

    def check_cancelled(self) -> None:
        if self._is_cancelled:
            raise SqlError("SQL execution canceled", State.CANCELLED)

    def transaction_status(self) -> bytes:
        transaction = self.session.transaction
        if transaction is None:
            return bytes(TransactionStatus.IDLE)
        return bytes(
            TransactionStatus.IN_FAILED_TRANSACTION if transaction.aborted else TransactionStatus.IN_TRANSACTION
        )

    def statement(self, name: str) -> Prepared:
        if name not in self.stmts:
            raise invalid(f'Prepared statement "{name}" does not exist', State.UNDEFINED_STATEMENT)
        return self.stmts[name]

    def add_statement(self, name: str, prepared: Prepared) -> None:
        if name and name in self.stmts:
            raise invalid(f'Prepared statement "{name}" already exists', State.DUPLICATE_STATEMENT)
        if name and len(self.stmts) >= self.limits.statements:
            message = f"A connection can have at most {self.limits.statements:,} prepared statements"
            raise invalid(message, State.LIMIT_EXCEEDED)
        self.stmts[name] = prepared

    def close_statement(self, name: str) -> None:
        self.stmts.pop(name, None)

    def portal(self, name: str) -> Portal:
        if name not in self.portals:
            raise invalid(f'Cursor "{name}" does not exist', State.UNDEFINED_CURSOR)
        return self.portals[name]

    def add_portal(self, name: str, portal: Portal) -> None:
        if name and name in self.portals:
            raise invalid(f'Cursor "{name}" already exists', State.DUPLICATE_CURSOR)
        if name and len(self.portals) >= self.limits.portals:
            raise invalid(f"A connection can have at most {self.limits.portals} open cursors", State.LIMIT_EXCEEDED)
        self.close_portal(name)
        self.portals[name] = portal

    def close_portal(self, name: str) -> None:
        if portal := self.portals.pop(name, None):
            portal.close()

    def close_cursors(self, *, even_held: bool) -> None:
        for name, portal in list(self.portals.items()):
            if name and (even_held or not portal.is_held):
                self.close_portal(name)

    def close(self) -> None:
        for name in list(self.portals):
            self.close_portal(name)
        self.session.close()
