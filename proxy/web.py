"""An HTTP listener, for Snowflake's protocol and for the viewer."""

import ipaddress
import selectors
import socket
import ssl
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from urllib.parse import urlsplit

from snowpond.engine.api import get_logger

_log = get_logger(__name__)


class WebServer(ThreadingTCPServer):
    """Binds its port when it is made, and raises OSError if that or loading the certificate fails.

    Each connection has a thread. Unlike `serve_forever`, it does not poll, so it is idle between requests and stops
    at once.
    """

    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    daemon_threads = True
    request_queue_size = 1024
    timeout = 0

    def __init__(
        self, host: str, port: int, handler: type[BaseHTTPRequestHandler], tls_cert: Path | None, tls_key: Path | None
    ) -> None:
        tls = None
        if tls_cert:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(tls_cert, tls_key, password="")  # never prompt for one
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        super().__init__((host, port), handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.host = host
        self.port: int = self.server_address[1]
        self.scheme = "https" if tls else "http"
        self.is_closing = False
        self._wake_reader, self._wake_writer = socket.socketpair()
        self._listening = threading.Thread(target=self._listen, name="snowpond-http-listener", daemon=True)

    def start(self) -> None:
        self._listening.start()

    def close(self) -> None:
        """Stop accepting connections."""
        self.is_closing = True
        self._wake_writer.close()
        if self._listening.is_alive():
            self._listening.join()
        self._wake_reader.close()
        self.server_close()

    def is_own_host(self, header: str) -> bool:
        """Guards against DNS rebinding, in which another site points its own name at this machine."""
        with suppress(ValueError):
            host = urlsplit(f"//{header}").hostname or ""
            return host in ("localhost", self.host.lower()) or bool(ipaddress.ip_address(host))
        return False

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), OSError):  # a client may go at any moment
            _log.exception("An HTTP connection failed")

    def seconds_until_wake(self) -> float | None:
        """How soon `service_actions` must be called, if no client connects before then."""
        return None

    def _listen(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._wake_reader, selectors.EVENT_READ)
            while not self.is_closing:
                if selector.select(self.seconds_until_wake()):
                    self.handle_request()
                self.service_actions()
