"""Serves the protocol without a port, to the Snowpark session of a Python procedure.

There is no signing in, and no thread of our own: each statement runs at once, on the session of the CALL.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from time import monotonic
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

from snowpond.engine.api import AroundStatement, Engine, ParameterValue, ServeRequest, Session, SqlError
from snowpond.proxy.snowflake import answers
from snowpond.proxy.snowflake.client_session import ClientSession
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import FileRange, Request, Response
from snowpond.proxy.snowflake.queries import Queries

_CONNECTOR = Client("PythonConnector", "4")


def join_session(session: Session, around_statement: AroundStatement) -> ServeRequest:
    queries = session.engine.service(_queries)
    queries.expire(monotonic())
    # Each CALL counts as a user of its own, so that no procedure fetches what another read with its owner's rights.
    requests = ClientSession(_InlineRunner(session, around_statement), _CONNECTOR, queries, user=str(uuid4()))

    def respond(request: Request) -> Response:
        match request.route:
            case ["POST", "session", "v1", "login-request"]:
                return answers.success({"token": "-", "masterToken": "-", **answers.signed_in(session)})
            case ["POST", "session"]:  # the session is not the client's to close
                return answers.success()
            case ["GET", "chunks", query_id, secret, index]:
                return queries.chunk(query_id, secret, index)
            case [_, "files", *_]:
                return queries.transfers.serve(request)
        return requests.serve(request)

    def serve(method: str, url: str, headers: Mapping[str, str], body: bytes) -> tuple[int, bytes]:
        parts = urlsplit(url)
        base_url, query = f"{parts.scheme}://{parts.netloc}", dict(parse_qsl(parts.query))
        response = respond(Request(method, parts.path, query, headers, BytesIO(body), len(body), base_url))
        return response.status.value, response.body.read() if isinstance(response.body, FileRange) else response.body

    return serve


def _queries(engine: Engine) -> Queries:
    return Queries(engine, Limits())


class _Ended:
    """The handle of a statement that has run already."""

    def __init__(self, error: SqlError | None = None) -> None:
        self._error = error

    def wait(self, timeout: float | None = None) -> bool:
        return True

    def result(self) -> None:
        if self._error:
            raise self._error

    def cancel(self) -> None:
        pass


class _InlineRunner:
    def __init__(self, session: Session, around_statement: AroundStatement) -> None:
        self.session = session
        self._around_statement = around_statement

    def submit(self, work: Callable[[Session], None], text: str, parameters: Mapping[str, ParameterValue]) -> _Ended:
        try:
            with self._around_statement(), self._with_parameters(parameters):
                work(self.session)
        except SqlError as error:
            return _Ended(error)
        return _Ended()

    @contextmanager
    def _with_parameters(self, given: Mapping[str, ParameterValue]) -> Iterator[None]:
        """They hold for one statement. What that statement itself sets, lasts."""
        parameters, before = self.session.parameters, self.session.parameters.own
        parameters.set(given)
        try:
            yield
        finally:
            untouched = [name for name, value in given.items() if parameters.own.get(name) == value]
            parameters.unset(*untouched)
            parameters.set({name: before[name] for name in untouched if name in before})
