"""The program of routines that use Snowpark: the loop of `main`, with a session for procedures.

The session is Snowpark's own, on Snowflake's own connector. Only the connector's transport is replaced: each HTTP
request goes to the server as a message, so the connector opens no socket.
"""

import io
import logging
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

import cloudpickle
import snowflake.connector
from snowflake.connector.vendored import requests
from snowflake.snowpark import DataFrame, Session, files
from snowflake.snowpark.exceptions import SnowparkSessionException
from snowflake.snowpark.session import _remove_session

from snowpond.engine.base.logs import get_logger
from snowpond.engine.features.python.messages import Definition, HttpRequest, HttpResponse, Run, SessionContext
from snowpond.engine.features.python.worker import columns, main, values
from snowpond.engine.features.python.worker.functions import argument_rows
from snowpond.engine.features.python.worker.handlers import MODULE, check_handler, load_handler
from snowpond.engine.features.python.worker.server import SERVER
from snowpond.engine.features.python.worker.snowflake_module import SnowflakeFile

_HOST = "127.0.0.1"


def serve(connection: Connection) -> None:
    for owner, name, replacement in (requests.Session, "send", _send), (files, "SnowflakeFile", SnowflakeFile):
        setattr(owner, name, replacement)
    for library in "snowflake.connector", "snowflake.snowpark":  # their lines would drown a handler's
        get_logger(library).setLevel(logging.CRITICAL)
    # A function that the handler registers runs in another worker, which does not have the handler's module.
    cloudpickle.register_pickle_by_value(sys.modules.setdefault(MODULE, ModuleType(MODULE)))
    main.serve(connection, _Procedures().run)


class _Procedures:
    def __init__(self) -> None:
        self._connection: Any = None

    def run(self, definition: Definition, request: Run) -> bytes:
        if request.inputs is None:
            with suppress(SnowparkSessionException):  # the module asks for the session, and there is none yet
                check_handler(load_handler(definition), definition)
            return b""
        [arguments] = argument_rows(
            columns.decode(request.inputs, columns.row_type(definition.argument_types)), definition
        )
        assert request.context
        session: Any = Session.builder.config("connection", self._connect(request.context)).create()
        session.close = lambda: None  # as on Snowflake, since the session is the caller's
        try:
            returned = load_handler(definition)(session, *arguments)
            if definition.returns is None:
                return _query_id(session, returned).encode()
            return columns.encode(values.write([returned], definition.returns), columns.arrow_type(definition.returns))
        finally:
            _remove_session(session)

    def _connect(self, context: SessionContext) -> Any:
        """Signing in takes longer than a small CALL, so it is done only when the connection's context is outdated."""
        old = self._connection
        if not old or old.is_closed() or context != _context_of(old):
            self._connection = snowflake.connector.connect(
                host=_HOST,
                port=80,
                protocol="http",
                account="SNOWPOND",
                user=context.user,
                password="unused",
                application="PythonSnowpark",
                paramstyle="qmark",
                disable_ocsp_checks=True,
                platform_detection_timeout_seconds=0.0,
            )
        return self._connection


def _context_of(connection: Any) -> SessionContext:
    return SessionContext(
        connection.session_id,
        connection.user,
        connection.role,
        connection.database,
        connection.schema,
        connection.warehouse,
    )


def _query_id(session: Session, frame: object) -> str:
    """Runs a DataFrame. Its query may be followed by others, which drop what it needed."""
    if not isinstance(frame, DataFrame):
        raise TypeError(f"A procedure that RETURNS TABLE must return a DataFrame, not {type(frame).__name__}")
    with session.query_history() as history:
        next(frame.to_local_iterator(), None)
    query_id: str = history.queries[-1 - len(frame.queries["post_actions"])].query_id
    return query_id


def _send(session: object, request: Any, **options: object) -> Any:
    url = request.url.decode() if isinstance(request.url, bytes) else request.url
    if urlsplit(url).hostname != _HOST:
        raise RuntimeError("A Python routine cannot connect to another account")
    body = request.body.read() if hasattr(request.body, "read") else request.body or b""
    headers = {name.lower(): str(value) for name, value in request.headers.items()}
    answer = SERVER.ask(
        HttpRequest(request.method, url, headers, body.encode() if isinstance(body, str) else body), HttpResponse
    )
    response: Any = requests.Response()
    response.status_code, response.raw, response.request, response.url = (
        answer.status,
        io.BytesIO(answer.body),
        request,
        url,
    )
    response.headers["Content-Length"] = str(len(answer.body))
    return response
