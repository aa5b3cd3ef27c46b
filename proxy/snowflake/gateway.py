"""Every request comes here first, to be matched with the session or the secret address that allows it."""

import re
from http import HTTPStatus
from importlib.metadata import version
from time import monotonic

from snowpond.engine.api import Engine, OnConnect, SqlError, unsupported
from snowpond.proxy.snowflake import answers
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import Failure, LoginRequest, Request, Response
from snowpond.proxy.snowflake.queries import Queries
from snowpond.proxy.snowflake.sign_in import DEFAULT_USER, Sessions
from snowpond.proxy.snowflake.sql_api import SqlApi

_TOKEN = re.compile(r'Snowflake Token="([^"]*)"')
_TOKEN_EXPIRED = Failure("390112", "08001", "Your session has expired. Please login again.")
_SESSION_GONE = Failure("390111", "08001", "Session no longer exists. New login required to access the service.")
_CONTEXT = {"database": "databaseName", "schema": "schemaName", "warehouse": "warehouse", "role": "roleName"}


class Gateway:
    """Any thread may use it."""

    def __init__(self, engine: Engine, limits: Limits, password: str | None, on_connect: OnConnect) -> None:
        self._limits = limits
        self._queries = Queries(engine, limits)
        self._sessions = Sessions(engine, self._queries, password, on_connect)
        self._sql_api = SqlApi(engine, self._sessions, self._queries)
        self._version = version("snowpond")

    def serve(self, request: Request) -> Response:
        try:
            match request.route:
                case ["POST", "session", "v1", "login-request"]:
                    return self._log_in(request)
                case ["POST", "session", "authenticator-request"]:
                    raise unsupported("Signing in through a browser or an identity provider", "Use a password.")
                case ["GET", "chunks", query_id, secret, index]:
                    return self._queries.chunk(query_id, secret, index)
                case [_, "api", *_]:
                    return self._sql_api.serve(request)
                case [_, "files", *_]:
                    return self._queries.transfers.serve(request)
                case [_, "session" | "queries" | "monitoring" | "telemetry", *_]:
                    return self._with_token(request)
        except SqlError as error:
            return answers.failure(Failure.of(error))
        return Response.refusal(
            HTTPStatus.NOT_FOUND, "This is snowpond's port for Snowflake's clients. It has no pages."
        )

    def expire(self, now: float) -> None:
        """End the sessions, results and addresses that are too old by then."""
        self._sessions.expire(now)
        self._queries.expire(now)

    def close(self) -> None:
        self._sessions.close_all()
        self._queries.expire(float("inf"))

    def _log_in(self, request: Request) -> Response:
        login = request.json(LoginRequest, self._limits.sign_in_bytes).data
        self._sessions.check_password(login.password or login.token)
        signed_in = self._sessions.open(
            login.login_name or DEFAULT_USER,
            Client(login.client_app_id, login.client_app_version),
            {name: request.query.get(key) for name, key in _CONTEXT.items()},
            login.session_parameters or {},
        )
        return answers.success(
            {
                "token": self._sessions.new_token(signed_in),
                "validityInSeconds": int(self._limits.token_seconds),
                "masterToken": signed_in.master_token,
                "masterValidityInSeconds": int(self._limits.idle_session_seconds),
                "serverVersion": self._version,
                **answers.signed_in(signed_in.shared.session),
            }
        )

    def _with_token(self, request: Request) -> Response:
        given = _TOKEN.fullmatch(request.headers.get("authorization", ""))
        if given is None or (signed_in := self._sessions.find(given[1])) is None:
            return answers.failure(_SESSION_GONE)
        if request.route == ["POST", "session", "token-request"] and given[1] == signed_in.master_token:
            return answers.success(
                {
                    "sessionToken": self._sessions.new_token(signed_in),
                    "validityInSecondsST": int(self._limits.token_seconds),
                    "masterToken": signed_in.master_token,
                    "validityInSecondsMT": int(self._limits.idle_session_seconds),
                    "sessionId": signed_in.shared.session.id,
                }
            )
        if request.route == ["POST", "session"] and request.query.get("delete") == "true":
            self._sessions.close(signed_in)
            return answers.success()
        issued, now = signed_in.tokens.get(given[1]), monotonic()
        if issued is None or issued + self._limits.token_seconds <= now:
            return answers.failure(_TOKEN_EXPIRED)
        signed_in.last_heard = now
        return signed_in.requests.serve(request)
