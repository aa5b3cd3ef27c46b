"""Sessions, and the tokens that stand for them.

A session's token lasts an hour. The client then renews it with the master token, which lasts as long as the session.
A session ends when its client closes it, or has been idle for four hours.
"""

import hmac
import secrets
from collections.abc import Mapping
from contextlib import suppress
from threading import Lock
from time import monotonic

from snowpond.engine.api import (
    Binds,
    ClientApplication,
    Condition,
    Engine,
    Kind,
    Namespace,
    OnConnect,
    Session,
    SharedSession,
    SqlError,
    SqlType,
    Value,
    get_logger,
    known_parameters,
)
from snowpond.proxy.snowflake.client_session import ClientSession
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.messages import Json
from snowpond.proxy.snowflake.queries import Queries

DEFAULT_USER = "SNOWPOND"
_log = get_logger(__name__)


class SignedIn:
    def __init__(self, shared: SharedSession, requests: ClientSession) -> None:
        self.shared, self.requests = shared, requests
        self.master_token = secrets.token_urlsafe()
        self.tokens: dict[str, float] = {}
        """When each was issued. The one before the latest is kept, for requests that were under way."""
        self.last_heard = self.last_busy = monotonic()


class Sessions:
    """Any thread may use it."""

    def __init__(self, engine: Engine, queries: Queries, password: str | None, on_connect: OnConnect) -> None:
        self._engine, self._queries, self._password, self._on_connect = engine, queries, password, on_connect
        self._limits = queries.limits
        self._open: set[SignedIn] = set()
        self._by_token: dict[str, SignedIn] = {}
        """Master tokens too."""
        self._is_closed = False
        self._lock = Lock()

    def check_password(self, given: str | None) -> None:
        """There is one password, for any user."""
        if self._password and not hmac.compare_digest((given or "").encode(), self._password.encode()):
            raise SqlError("Incorrect username or password was specified.", Condition.INVALID_PASSWORD)

    def open(self, user: str, client: Client, context: Mapping[str, str | None], parameters: Json) -> SignedIn:
        """`context` may name a database, schema, warehouse and role."""
        self._engine.features.load()  # some define parameters
        database = context.get("database")
        session = self._engine.connect(user, database.strip('"') if database else None, on_notice=_log_notice)
        try:
            session.attachments.put(ClientApplication(client.name, client.version))
            self._on_connect(session)
            _enter(session, context)
            session.parameters.set(known_parameters(parameters))
            shared = SharedSession(session)
            return self._admit(SignedIn(shared, ClientSession(shared, client, self._queries, user.upper())))
        except BaseException:
            session.close()
            raise

    def find(self, token: str) -> SignedIn | None:
        return self._by_token.get(token)

    def new_token(self, signed_in: SignedIn) -> str:
        token = secrets.token_urlsafe()
        with self._lock:
            for old in list(signed_in.tokens)[:-1]:
                del signed_in.tokens[old]
                self._by_token.pop(old, None)
            if signed_in in self._open:
                signed_in.tokens[token] = signed_in.last_heard = monotonic()
                self._by_token[token] = signed_in
        return token

    def close(self, signed_in: SignedIn) -> None:
        """Cancel what it is running, roll back, and free its locks and temporary objects."""
        with self._lock:
            self._open.discard(signed_in)
            for token in (signed_in.master_token, *signed_in.tokens):
                self._by_token.pop(token, None)
        signed_in.shared.close()

    def expire(self, now: float) -> None:
        for each in list(self._open):
            if each.requests.is_busy:
                each.last_busy = now
                is_detached = each.last_heard + self._limits.detached_seconds <= now
                if is_detached and each.shared.session.parameters["ABORT_DETACHED_QUERY"]:
                    each.requests.cancel_all()
            elif max(each.last_heard, each.last_busy) + self._limits.idle_session_seconds <= now:
                self.close(each)

    def close_all(self) -> None:
        with self._lock:
            self._is_closed = True
        for each in list(self._open):
            self.close(each)

    def _admit(self, signed_in: SignedIn) -> SignedIn:
        with self._lock:
            if self._is_closed:
                raise SqlError("The server is stopping", Condition.SHUTDOWN)
            if len(self._open) >= self._limits.sessions:
                message = f"Too many sessions: the limit is {self._limits.sessions}"
                raise SqlError(message, Condition.TOO_MANY_CONNECTIONS, hint="Close connections that are not in use.")
            self._open.add(signed_in)
            self._by_token[signed_in.master_token] = signed_in
        return signed_in


def _enter(session: Session, context: Mapping[str, str | None]) -> None:
    """As on Snowflake, a role must exist, while a missing warehouse or schema leaves the session without one."""

    def use(kind: str, name: str) -> None:
        session.execute_unrecorded(f"USE {kind} IDENTIFIER(?)", Binds([Value(name, SqlType(Kind.TEXT))]))

    if role := context.get("role"):
        try:
            use("ROLE", role)
        except SqlError as error:
            message = f"Role '{role}' specified in the connect string does not exist or not authorized."
            raise SqlError(message, Condition.ROLE_NOT_AUTHORIZED, hint=error.hint) from None
    if warehouse := context.get("warehouse"):
        session.use_warehouse(None)
        with suppress(SqlError):
            use("WAREHOUSE", warehouse)
    if schema := context.get("schema"):
        session.use_namespace(Namespace(session.namespace.database, None))
        with suppress(SqlError):
            use("SCHEMA", schema)


def _log_notice(message: str) -> None:
    _log.info("NOTICE: %s", message)
