"""A client's socket, as whole messages in and buffered bytes out."""

from __future__ import annotations

import select
import socket
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING

from snowpond.engine.api import Condition, SqlError
from snowpond.proxy.postgres.limits import Limits

if TYPE_CHECKING:
    from ssl import SSLContext

_RECEIVE_BYTES = 64 * 1024
_FLUSH_BYTES = 64 * 1024


class Hangup(BaseException):
    """The connection is over. It is no `Exception`, so that it passes through a running statement unchanged."""

    def __init__(self, reason: SqlError | None = None) -> None:
        self.reason = reason


def violation(message: str, condition: Condition = Condition.PROTOCOL_VIOLATION) -> Hangup:
    return Hangup(SqlError(message, condition))


class Channel:
    """Raises `Hangup` if the client leaves, stalls or breaks the framing. Output waits until input is needed."""

    def __init__(self, connection: socket.socket, limits: Limits) -> None:
        self._socket = connection
        self.is_encrypted = False
        self._limits = limits
        self._received = bytearray()
        self._peeked: tuple[bytes, bytes] | None = None
        self._unsent = bytearray()
        self._sign_in_deadline: float | None = monotonic() + limits.sign_in_seconds
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, True)
        connection.settimeout(limits.sign_in_seconds)

    def encrypt(self, context: SSLContext) -> None:
        if self._received:  # it would pass for something that came through TLS
            raise violation("Unencrypted data followed the request for TLS")
        self.write(b"S")
        self.flush()
        try:
            self._socket = secure = context.wrap_socket(self._socket, server_side=True, do_handshake_on_connect=False)
            secure.do_handshake()
            self.is_encrypted = True
        except OSError:
            raise Hangup from None

    def signed_in(self) -> None:
        self._sign_in_deadline = None
        self._socket.settimeout(self._limits.stall_seconds)

    def next_message(self, idle_timeout: float) -> tuple[bytes, bytes]:
        """The type and body of a message, once all of it has come. It must start within `idle_timeout` seconds."""
        message, self._peeked = self.peek_message(idle_timeout), None
        return message

    def peek_message(self, idle_timeout: float) -> tuple[bytes, bytes]:
        if self._peeked is None:
            if not self._received:
                self._await_data(idle_timeout)
            self._peeked = self.read_message()
        return self._peeked

    def read_message(self) -> tuple[bytes, bytes]:
        return self._read(1), self.read_body()

    def read_body(self) -> bytes:
        limit = self._limits.sign_in_message_bytes if self._sign_in_deadline else self._limits.message_bytes
        size = int.from_bytes(self._read(4)) - 4
        if size < 0:
            raise violation("A message has an invalid length")
        if size > limit:
            raise violation(f"A message of {size:,} bytes is over the limit of {limit:,}", Condition.LIMIT_EXCEEDED)
        return self._read(size)

    def write(self, data: bytes | memoryview) -> None:
        if len(data) >= _FLUSH_BYTES:
            self.flush()
            self._send(data)
            return
        self._unsent += data
        if len(self._unsent) >= _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._unsent:
            data, self._unsent = self._unsent, bytearray()
            self._send(data)

    def is_abandoned(self) -> bool:
        """Whether the client has closed its end. For any thread."""
        if not hasattr(select, "poll"):
            return False
        poll = select.poll()
        with suppress(ValueError):  # closed meanwhile
            poll.register(self._socket, getattr(select, "POLLRDHUP", select.POLLHUP))
        return bool(poll.poll(0))

    def shut_down(self, how: int) -> None:
        """Make a blocked read, or also a write, fail. For any thread, so it leaves the state of TLS alone."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, how)

    def close(self) -> None:
        with suppress(Hangup):
            self.flush()
        self._socket.close()

    def _await_data(self, seconds: float) -> None:
        deadline = monotonic() + seconds
        if is_brief := seconds < self._limits.stall_seconds:
            self.flush()
            self._socket.settimeout(seconds)
        while not self._receive():
            if monotonic() >= deadline:
                message = f"The transaction was rolled back, since it had been idle for {seconds:g} seconds"
                raise violation(message, Condition.IDLE_TRANSACTION)
        if is_brief:
            self._socket.settimeout(self._limits.stall_seconds)

    def _read(self, size: int) -> bytes:
        while len(self._received) < size:
            if not self._receive():
                what = "sign in" if self._sign_in_deadline else "send the rest of its data"
                raise violation(f"The client took too long to {what}")
        data = bytes(self._received[:size])
        del self._received[:size]
        return data

    def _receive(self) -> bool:
        """False if nothing came in time."""
        self.flush()
        try:
            if self._sign_in_deadline:
                if (seconds := self._sign_in_deadline - monotonic()) <= 0:
                    return False
                self._socket.settimeout(seconds)
            data = self._socket.recv(_RECEIVE_BYTES)
        except TimeoutError:
            return False
        except OSError:
            raise Hangup from None
        if not data:
            raise Hangup
        self._received += data
        return True

    def _send(self, data: bytes | bytearray | memoryview) -> None:
        rest = memoryview(data)
        try:
            while rest:  # not `sendall`, whose timeout would also end a slow reader that keeps reading
                rest = rest[self._socket.send(rest) :]
        except OSError:
            self.shut_down(socket.SHUT_RDWR)
            raise Hangup from None
