"""The HTTP side: connections, headers and bodies. A session is not tied to any connection."""

import re
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from time import monotonic
from typing import Any
from urllib.parse import parse_qsl

from snowpond.engine.api import Engine, OnConnect, get_logger, internal_error, large_stacks
from snowpond.proxy.snowflake import answers
from snowpond.proxy.snowflake.gateway import Gateway
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import Failure, FileRange, Request, Response
from snowpond.proxy.web import WebServer

_log = get_logger(__name__)
_EXPIRY_SECONDS = 10
_LINGER_SECONDS = 10
_CLOSING_SECONDS = 2.5
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_HOST = re.compile(r"([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?", re.ASCII)


@dataclass(frozen=True, kw_only=True)
class HttpSettings:
    host: str = "127.0.0.1"
    port: int = 0
    password: str | None = field(default=None, repr=False)
    tls_cert: Path | None = None
    tls_key: Path | None = None
    limits: Limits = field(default_factory=Limits)


class Server(WebServer):
    def __init__(self, engine: Engine, settings: HttpSettings, on_connect: OnConnect = lambda session: None) -> None:
        super().__init__(settings.host, settings.port, _Handler, settings.tls_cert, settings.tls_key)
        self.settings = settings
        self.gateway = Gateway(engine, settings.limits, settings.password, on_connect)
        self._connections: dict[Any, threading.Thread] = {}
        self._next_expiry = monotonic() + _EXPIRY_SECONDS

    def close(self) -> None:
        """Cancel what is running, end every session and connection, and wait for their threads."""
        super().close()
        self.gateway.close()
        connections, deadline = dict(self._connections), monotonic() + _CLOSING_SECONDS
        for connection in connections:
            with suppress(OSError):
                socket.socket.shutdown(connection, socket.SHUT_RDWR)  # TLS's own is not safe from another thread
        for thread in connections.values():
            thread.join(max(0, deadline - monotonic()))

    @property
    def is_full(self) -> bool:
        return len(self._connections) > self.settings.limits.connections

    def verify_request(self, request: Any, client_address: object) -> bool:
        """Twice the limit may connect, so that those past it can be told why."""
        return len(self._connections) < 2 * self.settings.limits.connections

    def process_request(self, request: Any, client_address: object) -> None:
        self._connections[request] = thread = threading.Thread(
            target=self.process_request_thread, args=(request, client_address), name="snowpond-http", daemon=True
        )
        with large_stacks():
            thread.start()

    def shutdown_request(self, request: Any) -> None:
        super().shutdown_request(request)
        self._connections.pop(request, None)

    def seconds_until_wake(self) -> float:
        return max(0, self._next_expiry - monotonic())

    def service_actions(self) -> None:
        if (now := monotonic()) >= self._next_expiry:
            self._next_expiry = now + _EXPIRY_SECONDS
            try:
                self.gateway.expire(now)
            except Exception:  # the listener must go on
                _log.exception("An expired session could not be closed")


class _Body:
    """The part of a connection's stream that is one request's body."""

    def __init__(self, stream: Any, length: int) -> None:
        self._stream, self.unread = stream, length

    def read(self, size: int, /) -> bytes:
        data: bytes = self._stream.read(min(size, self.unread))
        self.unread -= len(data)
        return data


class _Handler(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 2**16

    def setup(self) -> None:
        super().setup()
        self.connection.settimeout(self.server.settings.limits.stall_seconds)

    def do_POST(self) -> None:
        headers = {name.lower(): value for name, value in self.headers.items()}
        length = ",".join(self.headers.get_all("Content-Length", ["0"]))
        if "transfer-encoding" in headers or not re.fullmatch("[0-9]{1,18}", length):
            return self.send_error(HTTPStatus.LENGTH_REQUIRED)
        body = _Body(self.rfile, int(length))
        self._send(self._refusal(headers) or self._serve(headers, body))
        return self._discard(body)

    do_GET = do_HEAD = do_PUT = do_DELETE = do_PATCH = do_POST

    def handle_expect_100(self) -> bool:
        super().handle_expect_100()
        self.wfile.flush()
        return True

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self.close_connection = True
        self._send(Response.refusal(HTTPStatus(code), HTTPStatus(code).phrase))

    def log_message(self, format: str, *args: Any) -> None:
        """An address can hold a secret."""

    def _refusal(self, headers: dict[str, str]) -> Response | None:
        """A web page must not run SQL. With a password it cannot, and the server may go by any name."""
        server, host = self.server, headers.get("host", "")
        if not _HOST.fullmatch(host) or not (server.settings.password or server.is_own_host(host)):
            message = "Reach the server as localhost, by IP address or by its --host, or start it with --password."
            return Response.refusal(HTTPStatus.MISDIRECTED_REQUEST, message)
        if headers.get("origin") not in (None, f"{server.scheme}://{host}"):
            return Response.refusal(HTTPStatus.FORBIDDEN, "Web pages may not use this server.")
        if server.is_full:
            self.close_connection = True
            message = f"Too many connections: the limit is {server.settings.limits.connections}"
            return Response.refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)
        return None

    def _serve(self, headers: dict[str, str], body: _Body) -> Response:
        path, _, query = self.path.partition("?")
        base_url = f"{self.server.scheme}://{headers['host']}"
        try:
            return self.server.gateway.serve(
                Request(self.command, path, dict(parse_qsl(query)), headers, body, body.unread, base_url)
            )
        except (ConnectionError, TimeoutError):
            raise
        except Exception:
            _log.exception("Internal error")
            return answers.failure(Failure.of(internal_error()))

    def _send(self, response: Response) -> None:
        body = response.body
        self.send_response_only(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Content-Length", str(body.size if isinstance(body, FileRange) else len(body)))
        for name, value in (*_HEADERS.items(), *response.headers.items()):
            self.send_header(name, value)
        if self.close_connection:
            self.send_header("Connection", "close")
        self.end_headers()
        if isinstance(body, FileRange):
            with body.file:
                self.wfile.flush()
                if self.command != "HEAD" and body.size:
                    self.connection.sendfile(body.file, body.offset, body.size)
        elif self.command != "HEAD":
            self.wfile.write(body)
        self.wfile.flush()

    def _discard(self, body: _Body) -> None:
        """A client reads the answer only once it has sent its whole request, even one that was refused."""
        deadline = monotonic() + _LINGER_SECONDS
        while body.unread and monotonic() < deadline and body.read(self.wbufsize):
            pass
        self.close_connection |= body.unread > 0
