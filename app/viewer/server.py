"""The viewer's HTTP server: a few static files, and the picture as JSON."""

import hmac
import threading
from base64 import b64decode
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import parse_qsl

import msgspec

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.errors import Error
from snowpond.proxy.web import WebServer
from snowpond.service import Service
from snowpond.viewer.queries import query_picture
from snowpond.viewer.session import ViewerSession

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


class Viewer(WebServer):
    """Listens where the service does, with its password and certificate. It does no work between requests."""

    def __init__(self, service: Service, port: int) -> None:
        self.listen = listen = service.listen
        try:
            super().__init__(listen.host, port, _Handler, listen.tls_cert, listen.tls_key)
        except OSError as error:
            raise Error(f"Cannot serve the viewer on {listen.host}:{port}: {error.strerror or error}") from error
        self.url = f"{self.scheme}://{service.address(self.port)}"
        self._engine = service.engine
        self._surveying = threading.Lock()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        """Once it returns, no request touches the engine."""
        with self._surveying:
            self.close()

    def picture(self, chosen: str, reach: timedelta) -> bytes:
        """One at a time, so that many open pages cannot crowd out the pipeline."""
        with self._surveying:
            if self.is_closing:
                raise SqlError("The server is stopping", Condition.CANCELLED)
            with ViewerSession(self._engine) as session:
                picture = query_picture(session, chosen, reach)
            self._engine.store.write_deferred()  # it may show runs of an advance that is under way
            return msgspec.json.Encoder(decimal_format="number").encode(picture)


class _Handler(BaseHTTPRequestHandler):
    server: Viewer
    timeout = 30

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if not self.server.is_own_host(self.headers.get("Host", "")):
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
