"""The requests of a client that has a session. Nothing here knows of sockets, tokens or passwords."""

from collections import OrderedDict
from collections.abc import Callable, Mapping
from threading import Lock
from typing import Protocol

from snowpond.engine.api import (
    Condition,
    ParameterValue,
    Session,
    SqlError,
    known_parameters,
    unsupported,
)
from snowpond.proxy.snowflake import answers
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.execution import Execution
from snowpond.proxy.snowflake.messages import AbortRequest, Failure, Json, QueryRequest, Request, Response
from snowpond.proxy.snowflake.queries import Handle, Queries, Query, not_found


class Runner(Protocol):
    """What is needed of the engine's `SharedSession`."""

    session: Session

    def submit(
        self, work: Callable[[Session], None], text: str, parameters: Mapping[str, ParameterValue]
    ) -> Handle: ...


class ClientSession:
    """Any thread may use it."""

    def __init__(self, runner: Runner, client: Client, queries: Queries, user: str) -> None:
        """Its queries and their results can be fetched by the sessions with the same `user`."""
        self._runner, self._client, self._queries = runner, client, queries
        self._limits = queries.limits
        self._user = user
        self._by_request_id: OrderedDict[str, Query] = OrderedDict()
        self._running: list[Query] = []
        self._lock = Lock()

    @property
    def is_busy(self) -> bool:
        return not all(query.wait() for query in self._running)

    def cancel_all(self) -> None:
        for query in self._running:
            query.cancel()

    def serve(self, request: Request) -> Response:
        try:
            match request.route:
                case ["POST", "queries", "v1", "query-request"]:
                    return self._query(request)
                case ["GET", "queries", query_id, "result"]:
                    return self._answer(query_id, request)
                case ["GET", "monitoring", "queries", query_id]:
                    return answers.success({"queries": self._statuses(query_id)})
                case ["POST", "queries", "v1", "abort-request"]:
                    request_id = request.json(AbortRequest, self._limits.body_bytes).request_id
                    return _abort(self._by_request_id.get(request_id), request_id)
                case ["POST", "queries", query_id, "abort-request"]:
                    return _abort(self._queries.find(query_id, self._user), query_id)
                case ["POST", "session", "heartbeat"] | ["POST", "telemetry", "send"]:
                    return answers.success()
            raise unsupported(f"The request {request.method} {request.path[:200]}")
        except SqlError as error:
            return answers.failure(Failure.of(error))

    def submit(self, asked: QueryRequest, request_id: str | None, base_url: str) -> Query:
        """A retry repeats its `request_id`, and gets the query that the first try started."""
        with self._lock:
            if request_id and (earlier := self._by_request_id.get(request_id)):
                return earlier
            self._running = [query for query in self._running if not query.wait()]
            if len(self._running) >= self._limits.running_queries:
                message = f"Too many queries are running in this session: the limit is {self._limits.running_queries}"
                raise SqlError(message, Condition.LIMIT_EXCEEDED)
            query = Query(self._user)
            execution = Execution(asked, query.id, self._user, self._client, self._queries, base_url)
            parameters = known_parameters(asked.parameters or {})
            query.handle = self._runner.submit(execution.run, asked.sql_text, parameters)
            self._running.append(query)
            self._queries.add(query)
            self._by_request_id[request_id or query.id] = query
            if len(self._by_request_id) > self._limits.queries:
                self._by_request_id.popitem(last=False)
            return query

    def _query(self, request: Request) -> Response:
        asked = request.json(QueryRequest, self._limits.body_bytes)
        query = self.submit(asked, request.query.get("requestId"), request.base_url)
        if asked.async_exec:
            return answers.still_running(query.id, answers.RUNNING_ASYNC)
        return self._answer(query.id, request)

    def _answer(self, query_id: str, request: Request) -> Response:
        outcome = self._queries.outcome(query_id, self._user, self._limits.wait_seconds)
        if outcome is None:
            return answers.still_running(query_id, answers.RUNNING)
        if isinstance(outcome, Failure):
            return answers.failure(outcome, query_id)
        return answers.result(outcome, self._runner.session, request.base_url)

    def _statuses(self, query_id: str) -> list[Json]:
        """Also of a statement that came another way, such as in a procedure or by PostgreSQL's protocol."""
        session, code, message = self._runner.session, None, None
        if query := self._queries.find(query_id, self._user):
            if not query.wait():
                return [{"id": query_id, "status": "RUNNING"}]
            if query.failure:
                code, message = query.failure.code, query.failure.message
        elif (record := session.engine.queries.get(query_id)) and record.belongs_to(session.rights):
            code, message = record.error_code, record.error_message
        else:
            return []
        status = "FAILED_WITH_ERROR" if code else "SUCCESS"
        return [{"id": query_id, "status": status, "errorCode": code, "errorMessage": message}]


def _abort(query: Query | None, given_id: str) -> Response:
    if query is None:
        return answers.failure(not_found(given_id))
    query.cancel()
    return answers.success()
