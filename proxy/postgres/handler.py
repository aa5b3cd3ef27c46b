"""One connection's life, and its answer to each message.

After an error in the extended protocol, messages are skipped until Sync. Statements commit one by one, as on
Snowflake, except for a batch: repeats of one DML statement, sent before one Sync, happen together or not at all.
"""

from __future__ import annotations

import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from buenavista.postgres import BuenaVistaHandler, ClientCommand

from snowpond.engine.api import Condition, Description, ResultColumn, SqlError, get_logger, internal_error, unsupported
from snowpond.engine.features.postgres.api import Portal, Prepared, statements_of
from snowpond.proxy.postgres.client import Client
from snowpond.proxy.postgres.protocol import backend, frontend
from snowpond.proxy.postgres.protocol.channel import Channel, Hangup, violation
from snowpond.proxy.postgres.runner import Runner
from snowpond.proxy.postgres.signing_in import CancelRequest

if TYPE_CHECKING:
    from snowpond.proxy.postgres.server import Server

_log = get_logger(__name__)
_FUNCTION_CALL = b"F"
_ENDS_CYCLE = frozenset({ClientCommand.QUERY, ClientCommand.SYNC, _FUNCTION_CALL})
_STARTS_STATEMENT = frozenset({ClientCommand.PARSE, ClientCommand.BIND})
_IGNORED = frozenset({b"d", b"c", b"f"})  # what is left of a COPY that failed


class Handler(BuenaVistaHandler):  # type: ignore[misc]
    server: Server
    runner: Runner

    def setup(self) -> None:
        self.limits = self.server.settings.limits
        self.channel = self.wfile = Channel(self.request, self.limits)
        self.client: Client | None = None
        self._holds_slot = False
        self.server.handlers.add(self)

    def handle(self) -> None:
        try:
            if client := self.handle_startup():
                self._serve(client)
        except SqlError as error:
            self._send_fatal(error)
        except Hangup as hangup:
            stopping = SqlError("The server is shutting down", Condition.SHUTDOWN)
            self._send_fatal(stopping if self.server.closing else hangup.reason)

    def finish(self) -> None:
        try:
            if self.client:
                del self.server.ctxts[self.client.process_id]
                self.client.close()
        finally:
            if self._holds_slot:
                self.server.connection_slots.release()
            self.channel.close()
            self.server.handlers.discard(self)

    def handle_startup(self) -> Client | None:
        given = self.server.authenticator.admit(self.channel)
        if isinstance(given, CancelRequest):
            target = self.server.ctxts.get(given.process_id)
            if target and secrets.compare_digest(target.secret_key.to_bytes(4), given.secret_key.to_bytes(4)):
                target.cancel()
            return None
        self._holds_slot = self.server.connection_slots.acquire(blocking=False)
        if not self._holds_slot:
            raise SqlError(
                f"Too many connections: the limit is {self.limits.connections}", Condition.TOO_MANY_CONNECTIONS
            )
        self.send_authentication_ok()
        user, dialect = given["user"], self.server.settings.dialect
        session = self.server.engine.connect(
            user, given.get("database") or user, dialect=dialect, on_notice=self._notice
        )
        self.server.on_connect(session)
        client = self.client = self.server.ctxts[session.id] = Client(session, self.channel, self.limits, given)
        self.runner = Runner(client)
        client.settings.start_with(given)
        self.channel.signed_in()
        self.send_backend_key_data(client)
        self.send_ready_for_query(client)
        return client

    def handle_query(self, client: Client, payload: bytes) -> None:
        client.close_statement("")
        texts = statements_of(frontend.text(payload)) or [""]
        with self.runner.script(texts):
            for text in texts:
                client.session.check_cancelled()
                client.add_portal("", portal := Portal(text))
                self.runner.execute(portal, describing=True, simple=True)
        client.close_portal("")

    def handle_parse(self, client: Client, payload: bytes) -> None:
        name, script, oids = frontend.parse(payload)
        if not name:
            client.close_statement(name)
        prepared = Prepared(client.session, script, oids)
        if self._comes_next(client)[0] not in (ClientCommand.DESCRIBE, ClientCommand.BIND):
            prepared.check(client.session)
        client.add_statement(name, prepared)
        self.send_parse_complete()

    def handle_bind(self, client: Client, payload: bytes) -> None:
        message = frontend.bind(payload)
        prepared = client.statement(message.statement)
        prepared.refresh(client.session)
        binds = prepared.binds(client.session, message.values, message.binary_values)
        client.add_portal(message.portal, Portal(prepared.text, binds, message.binary_results, prepared.described))
        self.send_bind_complete()

    def handle_describe(self, client: Client, payload: bytes) -> None:
        is_portal, name = frontend.target(payload)
        if not is_portal:
            prepared = client.statement(name)
            columns = prepared.describe(client.session)
            self.channel.write(backend.parameter_description([slot.oid for slot in prepared.slots]))
            self._describe(client, columns, ())
            return
        portal = client.portal(name)
        code, body = self._comes_next(client)
        if code == ClientCommand.EXECUTE and frontend.execute(body).portal == name:
            # It is about to run anyway, and only then is it known what a CALL or a block answers.
            self.handle_execute(client, self.channel.next_message(client.idle_timeout)[1], describing=True)
            return
        if portal.result:
            portal.described = Description(portal.result.columns if portal.result.shown else None)
        else:
            portal.described = client.session.describe(portal.text, portal.binds) if portal.text else Description()
        self._describe(client, portal.described.columns, portal.binary)

    def handle_execute(self, client: Client, payload: bytes, *, describing: bool = False) -> None:
        name, limit = frontend.execute(payload)
        portal = client.portal(name)
        batching = bool(portal.binds.positional) and self._comes_next(client)[0] in _STARTS_STATEMENT
        if not self.runner.execute(portal, limit, describing=describing, batching=batching):
            self.send_portal_suspend()

    def handle_close(self, client: Client, payload: bytes) -> None:
        is_portal, name = frontend.target(payload)
        (client.close_portal if is_portal else client.close_statement)(name)
        self.send_close_complete()

    def handle_sync(self, client: Client, payload: bytes) -> None:
        self.runner.end_batch(commit=True)

    def handle_flush(self, client: Client, payload: bytes) -> None:
        self.channel.flush()

    def handle_function_call(self, client: Client, payload: bytes) -> None:
        raise unsupported("The fast-path function call")

    def send_error(self, error: SqlError, client: Client) -> None:
        client.mark_error()
        self.runner.end_batch(commit=False)
        client.close_portal("")
        self.channel.write(backend.error(error))

    def send_ready_for_query(self, client: Client) -> None:
        client.sync()
        if client.session.transaction is None:
            client.settings.end_transaction()
            for name in [name for name, portal in client.portals.items() if not portal.is_cursor]:
                client.close_portal(name)
        self.send_parameter_status(client.settings.unreported_changes())
        super().send_ready_for_query(client)
        self.channel.flush()

    def _serve(self, client: Client) -> None:
        answers: dict[bytes, Callable[[Client, bytes], None]] = {
            ClientCommand.QUERY: self.handle_query,
            ClientCommand.PARSE: self.handle_parse,
            ClientCommand.BIND: self.handle_bind,
            ClientCommand.DESCRIBE: self.handle_describe,
            ClientCommand.EXECUTE: self.handle_execute,
            ClientCommand.CLOSE: self.handle_close,
            ClientCommand.SYNC: self.handle_sync,
            ClientCommand.FLUSH: self.handle_flush,
            _FUNCTION_CALL: self.handle_function_call,
        }
        while True:
            code, body = self.channel.next_message(client.idle_timeout)
            if code == ClientCommand.TERMINATE:
                return
            if self.server.closing:
                raise Hangup
            if code not in answers and code not in _IGNORED:
                raise violation(f"Unknown message type 0x{code.hex()}")
            if code in _IGNORED or (client.has_error and code != ClientCommand.SYNC):
                continue
            try:
                with client.working():
                    answers[code](client, body)
            except SqlError as error:
                self.send_error(error, client)
            except Exception:
                _log.exception("Internal error")
                self.send_error(internal_error(), client)
            if code in _ENDS_CYCLE:
                self.send_ready_for_query(client)

    def _comes_next(self, client: Client) -> tuple[bytes, bytes]:
        """Waiting for it is safe: a client that wants an answer must first send Sync or Flush."""
        return self.channel.peek_message(client.idle_timeout)

    def _describe(self, client: Client, columns: Sequence[ResultColumn] | None, binary: Sequence[bool]) -> None:
        if columns is None:
            self.channel.write(backend.NO_DATA)
        else:
            formats = frontend.for_each(binary, len(columns))
            self.channel.write(backend.row_description(columns, client.session.dialect, formats))

    def _notice(self, text: str) -> None:
        if self.client is None or self.client.settings.wants_notices:
            with suppress(Hangup):  # the statement may be anywhere, and the next read will tell
                self.channel.write(backend.notice(text))

    def _send_fatal(self, reason: SqlError | None) -> None:
        if reason:
            with suppress(Hangup):
                self.channel.write(backend.error(reason, "FATAL"))
