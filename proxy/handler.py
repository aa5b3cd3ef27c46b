"""One connection: signing in, then a loop over its messages."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from buenavista.postgres import BuenaVistaHandler, BVContext

from snowpond.engine.errors import SqlError, unsupported
from snowpond.engine.sessions.session import Session
from snowpond.engine.syntax.splitter import split
from snowpond.proxy.protocol import backend, frontend
from snowpond.proxy.protocol.channel import Channel, Hangup
from snowpond.proxy.values.rows import data_rows

if TYPE_CHECKING:
    from snowpond.proxy.server import Server

_REPORTED = {
    "server_version": "15.0",
    "server_encoding": "UTF8",
    "client_encoding": "UTF8",
    "DateStyle": "ISO, MDY",
    "TimeZone": "UTC",
    "integer_datetimes": "on",
    "standard_conforming_strings": "off",
}


class Handler(BuenaVistaHandler):  # type: ignore[misc]
    server: Server

    def setup(self) -> None:
        self.channel = self.wfile = Channel(self.request, self.server.settings.limits)
        self.session: Session | None = None
        self.server.handlers.add(self)

    def handle(self) -> None:
        with suppress(Hangup):
            try:
                self._serve(self._sign_in())
            except SqlError as error:
                self.channel.write(backend.error(error, "FATAL"))

    def finish(self) -> None:
        if self.session:
            self.session.close()
        self.channel.close()
        self.server.handlers.discard(self)

    def watch(self) -> None:
        if self.session and self.channel.is_abandoned():
            self.session.cancel()

    def stop(self, how: int) -> None:
        self.channel.shut_down(how)
        if self.session:
            self.session.cancel()

    def _sign_in(self) -> Session:
        while (fields := frontend.Fields(self.channel.read_body())).unsigned(4) in (80877103, 80877104):
            self.channel.write(b"N")
        given = frontend.startup_parameters(fields)
        if self.server.settings.password:
            raise unsupported("Signing in with a password")
        self.send_authentication_ok()
        self.session = self.server.engine.connect(
            given["user"],
            given.get("database") or given["user"],
            style=self.server.settings.style,
            on_notice=lambda text: self.channel.write(backend.notice(text)),
        )
        self.channel.signed_in()
        self.send_parameter_status(_REPORTED)
        self.send_backend_key_data(BVContext(None, None, given))
        return self.session

    def _serve(self, session: Session) -> None:
        while True:
            self.channel.write(backend.message(b"Z", b"T" if session.in_transaction else b"I"))
            self.channel.await_message(float("inf"))
            code, body = self.channel.read_message()
            if code == b"X":
                return
            if code != b"Q":
                raise unsupported("The extended query protocol")
            try:
                self._query(session, frontend.text(body))
            except SqlError as error:
                self.channel.write(backend.error(error))

    def _query(self, session: Session, script: str) -> None:
        pieces = list(split(script))
        if not pieces:
            self.channel.write(backend.EMPTY_QUERY)
        for piece in pieces:
            result, count = session.execute(piece.text), 0
            if result.shown:
                self.channel.write(
                    backend.row_description(result.columns, session.style, [False] * len(result.columns))
                )
                for chunk in result.chunks:
                    count += len(chunk)
                    types = [column.type for column in result.columns]
                    self.channel.write(data_rows(chunk, types, session.parameters["TIMEZONE"]))
            self.channel.write(backend.command_complete(result, count))
