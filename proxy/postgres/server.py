"""The listener. One thread accepts connections and watches over them, and each connection has a thread of its own."""

import selectors
import socket
import threading
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from buenavista.core import Connection
from buenavista.postgres import BuenaVistaServer

from snowpond.engine.api import Dialect, Engine, OnConnect, get_logger, large_stacks
from snowpond.proxy.postgres.client import Client
from snowpond.proxy.postgres.handler import Handler
from snowpond.proxy.postgres.limits import Limits
from snowpond.proxy.postgres.signing_in import Authenticator

_log = get_logger(__name__)
_WATCH_SECONDS = 0.1
_FAREWELL_SECONDS = 0.5
_CLOSING_SECONDS = 2.5


@dataclass(frozen=True, kw_only=True)
class ListenSettings:
    host: str = "127.0.0.1"
    port: int = 5433
    password: str | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    dialect: Dialect = Dialect.POSTGRES
    limits: Limits = field(default_factory=Limits)


class Server(BuenaVistaServer):  # type: ignore[misc]
    """Binds its port when it is made, and raises OSError if that or loading the certificate fails."""

    request_queue_size = 1024
    timeout = 0
    ctxts: dict[int, Client]

    def __init__(self, engine: Engine, settings: ListenSettings, on_connect: OnConnect = lambda session: None) -> None:
        self.engine = engine
        self.on_connect = on_connect
        self.settings = settings
        self.authenticator = Authenticator(settings.password, settings.tls_cert, settings.tls_key)
        self.connection_slots = threading.Semaphore(settings.limits.connections)
        self.address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        super().__init__((settings.host, settings.port), Connection())
        self.RequestHandlerClass = Handler
        self.port: int = self.server_address[1]
        self.closing = False
        self.handlers: set[Handler] = set()
        self._connections: list[threading.Thread] = []
        self._listening = threading.Thread(target=self._listen, name="snowpond-listener", daemon=True)
        self._wake_reader, self._wake_writer = socket.socketpair()

    def start(self) -> None:
        self._listening.start()

    def close(self) -> None:
        """Cancel what is running, end every connection, and wait for their threads."""
        self.closing = True
        self._wake_writer.close()
        if self._listening.is_alive():
            self._listening.join()
        self._wake_reader.close()
        self.server_close()
        start = monotonic()
        while (alive := self._live_connections()) and (waited := monotonic() - start) < _CLOSING_SECONDS:
            for handler in list(self.handlers):
                handler.channel.shut_down(socket.SHUT_RD if waited < _FAREWELL_SECONDS else socket.SHUT_RDWR)
            for client in list(self.ctxts.values()):
                client.cancel()
            alive[0].join(0.02)

    def verify_request(self, request: socket.socket, client_address: object) -> bool:
        """Twice the limit may be signing in, so that those past it can be told why, and can cancel."""
        return len(self._live_connections()) < 2 * self.settings.limits.connections

    def process_request(self, request: socket.socket, client_address: object) -> None:
        thread = threading.Thread(
            target=self.process_request_thread, args=(request, client_address), name="snowpond-client", daemon=True
        )
        with large_stacks():
            thread.start()
        self._connections.append(thread)

    def handle_error(self, request: socket.socket, client_address: object) -> None:
        _log.exception("A connection failed")

    def _live_connections(self) -> list[threading.Thread]:
        self._connections = [thread for thread in self._connections if thread.is_alive()]
        return self._connections

    def _listen(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._wake_reader, selectors.EVENT_READ)
            while not self.closing:
                if selector.select(_WATCH_SECONDS if self._live_connections() else None):
                    self.handle_request()
                for client in list(self.ctxts.values()):
                    client.cancel_if_abandoned()
