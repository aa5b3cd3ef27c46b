"""The viewer's HTTP server: a few static files, and the picture as JSON."""

import hmac
import ipaddress
import selectors
import socket
import ssl
import sys
import threading
from base64 import b64decode
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl, urlsplit

import msgspec

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.errors import Error
from snowpond.service import Service
from snowpond.viewer.queries import query_picture
from snowpond.viewer.session import ViewerSession

_log = get_logger(__name__)
_FILES = {f"/{path.name}": path for path in Path(__file__).with_name("static").iterdir()}
_FILES["/"] = _FILES["/index.html"]
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_HEADERS_OF_REFUSALS = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": 'Basic realm="snowpond", charset="UTF-8"'},
    HTTPStatus.METHOD_NOT_ALLOWED: {"Allow": "GET"},
}


class _Asked(msgspec.Struct):
    node: str = ""
    reach: Annotated[int, msgspec.Meta(ge=1, le=10**9)] = 60
    """In seconds."""


class Viewer(ThreadingTCPServer):
    """Listens where the service does, with its password and certificate. It does no work between requests."""

    allow_reuse_address = sys.platform != "win32"  # there it would let two servers share a port
    daemon_threads = True
    request_queue_size = 64
    timeout = 0

    def __init__(self, service: Service, port: int) -> None:
        self.listen = listen = service.listen
        self.address_family = socket.AF_INET6 if ":" in listen.host else socket.AF_INET
        try:
            super().__init__((listen.host, port), _Handler)
        except OSError as error:
            raise Error(f"Cannot serve the viewer on {listen.host}:{port}: {error.strerror or error}") from error
        if listen.tls_cert:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(listen.tls_cert, listen.tls_key, password="")
            self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.url = f"{'https' if listen.tls_cert else 'http'}://{service.address(self.server_address[1])}"
        self._engine = service.engine
        self._surveying = threading.Lock()
        self._is_closing = False
        self._wakeup_reader, self._wakeup_writer = socket.socketpair()
        self._listening = threading.Thread(target=self._listen, name="snowpond-viewer", daemon=True)

    def __enter__(self) -> Self:
        self._listening.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Once it returns, no request touches the engine."""
        self._is_closing = True
        self._wakeup_writer.close()
        self._listening.join()
        self._wakeup_reader.close()
        with self._surveying:
            self.server_close()

    def picture(self, chosen: str, reach: timedelta) -> bytes:
        """One at a time, so that many open pages cannot crowd out the pipeline."""
        with self._surveying:
            if self._is_closing:
                raise SqlError("The server is stopping", Condition.CANCELLED)
            with ViewerSession(self._engine) as session:
                return msgspec.json.Encoder(decimal_format="number").encode(query_picture(session, chosen, reach))

    def handle_error(self, request: object, client_address: object) -> None:
        if not isinstance(sys.exception(), OSError):  # a page may be closed at any moment
            _log.exception("The viewer failed")

    def _listen(self) -> None:
        with selectors.DefaultSelector() as selector:
            selector.register(self.socket, selectors.EVENT_READ)
            selector.register(self._wakeup_reader, selectors.EVENT_READ)
            while selector.select() and not self._is_closing:
                self.handle_request()


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self._has_safe_host_header():
            self._reply(HTTPStatus.FORBIDDEN, b"Open the viewer as localhost, by IP address, or by its --host.")
        elif not self._knows_password():
            self._reply(HTTPStatus.UNAUTHORIZED, b"Sign in with the server's password, and any user name.")
        elif path == "/picture":
            self._send_picture(query)
        elif file := _FILES.get(path):
            self._reply(HTTPStatus.OK, file.read_bytes(), _TYPES.get(file.suffix, "text/plain"))
        else:
            self._reply(HTTPStatus.NOT_FOUND, b"There is no such page.")

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code == HTTPStatus.NOT_IMPLEMENTED:
            self._reply(HTTPStatus.METHOD_NOT_ALLOWED, b"The viewer is read-only.")
        else:
            self._reply(HTTPStatus(code), HTTPStatus(code).phrase.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not logged, since the page polls."""

    def _send_picture(self, query: str) -> None:
        try:
            asked = msgspec.convert(dict(parse_qsl(query)), _Asked, strict=False)
            self._reply(
                HTTPStatus.OK, self.server.picture(asked.node, timedelta(seconds=asked.reach)), "application/json"
            )
        except msgspec.ValidationError as error:
            self._reply(HTTPStatus.BAD_REQUEST, str(error).encode())
        except SqlError as error:
            self._reply(HTTPStatus.SERVICE_UNAVAILABLE, error.message.encode())

    def _has_safe_host_header(self) -> bool:
        """Guards against DNS rebinding, in which another site points its own name at this machine to read the page."""
        with suppress(ValueError):
            host = urlsplit(f"//{self.headers['Host'] or ''}").hostname or ""
            return host in ("localhost", self.server.listen.host.lower()) or bool(ipaddress.ip_address(host))
        return False

    def _knows_password(self) -> bool:
        if (password := self.server.listen.password) is None:
            return True
        scheme, _, credentials = self.headers.get("Authorization", "").partition(" ")
        with suppress(ValueError):
            _, _, given = b64decode(credentials).partition(b":")
            return scheme.lower() == "basic" and hmac.compare_digest(given, password.encode())
        return False

    def _reply(self, status: HTTPStatus, body: bytes, content_type: str = "text/plain") -> None:
        self.send_response_only(status)
        own = {"Content-Type": f"{content_type}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (own | _HEADERS | _HEADERS_OF_REFUSALS.get(status, {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
