"""The SQL API, `/api/v2/statements`. Unlike the drivers' protocol it is documented, and it uses HTTP's statuses.

Each request has a session of its own, which ends with its statement.
"""

import re
from base64 import urlsafe_b64decode
from collections import OrderedDict
from collections.abc import Iterable
from http import HTTPStatus
from threading import Lock
from uuid import uuid4

import msgspec
from msgspec import Struct

from snowpond.engine.api import (
    Condition,
    Engine,
    Kind,
    Result,
    Session,
    SqlError,
    StatementKind,
    large_stacks,
    unsupported,
)
from snowpond.proxy.snowflake.answers import RUNNING_ASYNC
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.messages import ApiRequest, Failure, Json, QueryRequest, Request, Response, malformed
from snowpond.proxy.snowflake.queries import Queries, Query, not_found
from snowpond.proxy.snowflake.results.columns import row_type
from snowpond.proxy.snowflake.results.json_rows import JsonRows
from snowpond.proxy.snowflake.results.spool import Encoding, SpooledResult
from snowpond.proxy.snowflake.sign_in import DEFAULT_USER, Sessions, SignedIn

_PATH = "/api/v2/statements"
_TIMESTAMPS = (Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_NTZ, Kind.TIMESTAMP_TZ)
_OUTPUT_FORMATS = {
    "TIMESTAMP_OUTPUT_FORMAT": _TIMESTAMPS,
    **{f"{kind}_OUTPUT_FORMAT": (kind,) for kind in (Kind.DATE, Kind.TIME, *_TIMESTAMPS)},
}
_STATUSES = {
    Condition.PROTOCOL_VIOLATION: HTTPStatus.BAD_REQUEST,
    Condition.INVALID_PASSWORD: HTTPStatus.UNAUTHORIZED,
    Condition.TOO_MANY_CONNECTIONS: HTTPStatus.TOO_MANY_REQUESTS,
}
_CANCELLED = Failure.of(SqlError("SQL execution canceled", Condition.CANCELLED))


class _Caller(Client, frozen=True):
    null: str | None = None
    formatted_kinds: frozenset[Kind] = frozenset()
    """Those for which the request has an output format."""

    @property
    def moves_files(self) -> bool:
        return False

    def encoding(self, session: Session, kind: StatementKind) -> Encoding:
        return JsonRows(session.parameters["JSON_INDENT"], truths=("true", "false"), null=self.null)

    def formatted(self, session: Session, result: Result) -> Result:
        chosen = [column.type.kind in self.formatted_kinds for column in result.columns]
        if not any(chosen):
            return result
        for _ in result.chunks:  # a result is kept once it has been read
            session.check_cancelled()
        items = ", ".join(f"TO_VARCHAR(${n})" if is_chosen else f"${n}" for n, is_chosen in enumerate(chosen, 1))
        return session.execute_unrecorded(f"SELECT {items} FROM TABLE(RESULT_SCAN('{result.query_id}'))")


class _Claims(Struct):
    sub: str


class SqlApi:
    """Any thread may use it."""

    def __init__(self, engine: Engine, sessions: Sessions, queries: Queries) -> None:
        self._engine, self._sessions, self._queries = engine, sessions, queries
        self._limits = queries.limits
        self._by_request_id: OrderedDict[tuple[str, str], Query] = OrderedDict()
        self._lock = Lock()

    def serve(self, request: Request) -> Response:
        try:
            match request.route:
                case ["POST", _, "v2", "statements"]:
                    return self._post(request, self._user(request))
                case ["GET", _, "v2", "statements", handle]:
                    return self._answer(handle, self._user(request), 0, request.query.get("partition", "0"))
                case ["POST", _, "v2", "statements", handle, "cancel"]:
                    return self._cancel(handle, self._user(request))
                case [_, _, "v2", "statements", *_]:
                    return Response.refusal(HTTPStatus.METHOD_NOT_ALLOWED, "The SQL API has no such operation.")
        except SqlError as error:
            return _failed(Failure.of(error), None, _STATUSES.get(error.condition, HTTPStatus.UNPROCESSABLE_ENTITY))
        refusal = unsupported(f"The REST API /{'/'.join(request.route[1:4])[:200]}", f"Send SQL to {_PATH}.")
        return _failed(Failure.of(refusal), None, HTTPStatus.NOT_FOUND)

    def _user(self, request: Request) -> str:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not token:
            raise SqlError("The request needs the header 'Authorization: Bearer TOKEN'", Condition.INVALID_PASSWORD)
        self._sessions.check_password(token)
        return (_subject(token) or DEFAULT_USER).upper()

    def _post(self, request: Request, user: str) -> Response:
        asked = request.json(ApiRequest, self._limits.body_bytes)
        key = user, request.query.get("requestId") or str(uuid4())
        with self._lock:
            query = self._by_request_id.get(key)
            if query is None or (query.wait() and query.failure):  # what failed may be tried again
                query = self._by_request_id[key] = self._start(request, asked, user)
            if len(self._by_request_id) > self._limits.queries:
                self._by_request_id.popitem(last=False)
        if request.query.get("async", "").lower() == "true":
            return _running(query.id)
        return self._answer(query.id, user, self._limits.sql_api_wait_seconds, "0")

    def _start(self, request: Request, asked: ApiRequest, user: str) -> Query:
        parameters = {name.upper(): value for name, value in asked.parameters.items()}
        if asked.timeout is not None:
            parameters["STATEMENT_TIMEOUT_IN_SECONDS"] = asked.timeout
        caller = _Caller(
            "SQLAPI",
            "2.0.0",
            null="null" if request.query.get("nullable", "").lower() == "false" else None,
            formatted_kinds=frozenset(kind for name in parameters for kind in _OUTPUT_FORMATS.get(name, ())),
        )
        context = {"database": asked.database, "schema": asked.schema, "warehouse": asked.warehouse, "role": asked.role}
        signed_in = self._sessions.open(user, caller, context, parameters)
        # Whatever is formatted is read a second time, as an async query's result is.
        statement = QueryRequest(asked.statement, async_exec=bool(caller.formatted_kinds), bindings=asked.bindings)
        try:
            query = signed_in.requests.submit(statement, None, request.base_url)
        except BaseException:
            self._sessions.close(signed_in)
            raise
        with large_stacks():
            self._engine.workers.submit(self._close_after, query, signed_in)
        return query

    def _close_after(self, query: Query, signed_in: SignedIn) -> None:
        query.wait(None)
        self._sessions.close(signed_in)

    def _cancel(self, handle: str, user: str) -> Response:
        if (query := self._queries.find(handle, user)) is None:
            return _failed(not_found(handle), handle, HTTPStatus.UNPROCESSABLE_ENTITY)
        query.cancel()
        return _failed(_CANCELLED, handle, HTTPStatus.OK)

    def _answer(self, handle: str, user: str, seconds: float, partition: str) -> Response:
        outcome = self._queries.outcome(handle, user, seconds)
        if outcome is None:
            return _running(handle)
        if isinstance(outcome, Failure):
            timed_out = int(outcome.code) == Condition.TIMED_OUT.number
            return _failed(
                outcome, handle, HTTPStatus.REQUEST_TIMEOUT if timed_out else HTTPStatus.UNPROCESSABLE_ENTITY
            )
        return self._result_set(outcome, partition)

    def _result_set(self, result: SpooledResult, partition: str) -> Response:
        """The rows in memory are the first partition, unless all are in chunks."""
        inline = [(result.inline_rows, len(result.inline))] if result.inline or not result.chunks else []
        sizes = [*inline, *((chunk.rows, chunk.size) for chunk in result.chunks)]
        if not re.fullmatch("[0-9]{1,9}", partition) or (index := int(partition)) >= len(sizes):
            raise malformed(f"the partitions are 0 to {len(sizes) - 1}")
        if index < len(inline):
            rows = result.inline
        elif chunk := self._queries.spool.open_chunk(result, index - len(inline)):
            rows = chunk.read()
        else:
            return _failed(not_found(result.query_id), result.query_id, HTTPStatus.UNPROCESSABLE_ENTITY)
        body: Json = {"data": msgspec.Raw(b"[%s]" % rows)}
        if index == 0:
            body |= _status("090001", "Statement executed successfully.", result.query_id) | _summary(result, sizes)
        return Response.json(body, headers={"Link": _links(result.query_id, index, len(sizes) - 1)})


def _summary(result: SpooledResult, partitions: Iterable[tuple[int, int]]) -> Json:
    summary: Json = {
        "sqlState": "00000",
        "createdOn": int(result.started.timestamp() * 1000),
        "resultSetMetaData": {
            "numRows": result.rows,
            "format": "jsonv2",
            "rowType": [row_type(column) for column in result.columns],
            "partitionInfo": [{"rowCount": rows, "uncompressedSize": size} for rows, size in partitions],
        },
    }
    if stats := result.details.get("stats"):
        summary["stats"] = stats
    if ids := result.details.get("resultIds"):
        summary["statementHandles"] = ids.split(",")
    return summary


def _links(handle: str, index: int, last: int) -> str:
    places = {"first": 0, "prev": index - 1, "next": index + 1, "last": last}
    return ", ".join(f'<{_PATH}/{handle}?partition={at}>; rel="{rel}"' for rel, at in places.items() if 0 <= at <= last)


def _status(code: str, message: str, handle: str | None) -> Json:
    place = {"statementHandle": handle, "statementStatusUrl": f"{_PATH}/{handle}"} if handle else {}
    return {"code": code, "message": message, **place}


def _running(handle: str) -> Response:
    return Response.json(_status(RUNNING_ASYNC, "Asynchronous execution in progress.", handle), HTTPStatus.ACCEPTED)


def _failed(why: Failure, handle: str | None, status: HTTPStatus) -> Response:
    return Response.json(_status(why.code, why.message, handle) | {"sqlState": why.sqlstate}, status)


def _subject(token: str) -> str | None:
    """The user in a key-pair JWT, whose `sub` is ACCOUNT.USER. Its signature is not checked."""
    try:
        _, claims, _ = token.split(".")
        return msgspec.json.decode(urlsafe_b64decode(f"{claims}=="), type=_Claims).sub.partition(".")[2]
    except (ValueError, msgspec.DecodeError):
        return None
