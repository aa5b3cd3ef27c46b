"""A signed-in client: its session and its socket, and how its work is cancelled."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import inf
from typing import Any

from buenavista.postgres import BVContext, TransactionStatus

from snowpond.engine.api import CancelScope, Result, Session
from snowpond.engine.features.postgres.api import Connection, CopyFormat
from snowpond.proxy.postgres.copying import transfer
from snowpond.proxy.postgres.limits import Limits
from snowpond.proxy.postgres.protocol.channel import Channel


class Client(Connection, BVContext):  # type: ignore[misc]
    has_error: bool
    """An extended query failed, so messages are skipped until Sync."""

    def __init__(self, session: Session, channel: Channel, limits: Limits, params: dict[str, str]) -> None:
        BVContext.__init__(self, session, None, params)
        super().__init__(session, most_statements=limits.statements, most_portals=limits.portals)
        self.process_id, self.secret_key = session.id, secrets.randbits(32)
        self.channel = channel
        self.limits = limits
        self._work: CancelScope | None = None

    @property
    def idle_timeout(self) -> float:
        """Seconds for which the client may stay silent. There is a limit while it could be holding others up."""
        if self.session.transaction is None:
            return inf
        return min(self.settings.idle_seconds, self.limits.idle_transaction_seconds)

    @contextmanager
    def working(self) -> Iterator[None]:
        """Marks the work that a cancel request may stop."""
        self._work = self.session.cancel_scope()
        try:
            with self._work:
                yield
        finally:
            self._work = None

    def cancel(self) -> None:
        """Stop the work in hand, and none that comes after it. For any thread."""
        if work := self._work:
            work.cancel()

    def cancel_if_abandoned(self) -> None:
        """Stop work that no one waits for. For any thread."""
        if (work := self._work) and self.channel.is_abandoned():
            work.cancel()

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
