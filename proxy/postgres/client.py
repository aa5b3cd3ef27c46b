"""A signed-in client: its session and its socket, and how its work is cancelled."""

import secrets
from collections.abc import Iterator, Sequence
from math import inf
from threading import Lock
from typing import Any

from buenavista.postgres import BVContext, TransactionStatus

from snowpond.engine.api import Result, Session, SqlError, State
from snowpond.engine.features.postgres.api import Connection, CopyFormat
from snowpond.proxy.postgres.copying import transfer
from snowpond.proxy.postgres.limits import Limits
from snowpond.proxy.postgres.protocol.channel import Channel


class Client(Connection, BVContext):  # type: ignore[misc]
    """As a context manager, it marks the work that a cancel request may stop."""

    has_error: bool
    """An extended query failed, so messages are skipped until Sync."""

    def __init__(self, session: Session, channel: Channel, limits: Limits, params: dict[str, str]) -> None:
        BVContext.__init__(self, session, None, params)
        super().__init__(session, most_statements=limits.statements, most_portals=limits.portals)
        self.process_id, self.secret_key = session.id, secrets.randbits(32)
        self.channel = channel
        self.limits = limits
        self._is_working = self._is_cancelled = False
        self._cancelling = Lock()

    @property
    def idle_timeout(self) -> float:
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

    def copy_in(self, names: Sequence[str], copy_format: CopyFormat) -> Iterator[list[list[Any]]]:
        return transfer.receive(self.session, self.channel, list(names), copy_format, lambda: self.idle_timeout)

    def copy_out(self, result: Result, copy_format: CopyFormat) -> int:
        return transfer.send(self.session, self.channel, result, copy_format)

    def close(self) -> None:
        for name in list(self.portals):
            self.close_portal(name)
        self.session.close()
