"""Requests to run SQL, from their start until they are forgotten."""

import hmac
import re
from collections import OrderedDict
from http import HTTPStatus
from threading import Lock
from typing import Protocol
from uuid import uuid4

from snowpond.engine.api import Condition, Engine, SqlError, get_logger, internal_error
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import Failure, Response
from snowpond.proxy.snowflake.results.spool import Spool, SpooledResult
from snowpond.proxy.snowflake.transfers import Transfers

_log = get_logger(__name__)


class Handle(Protocol):
    """What is needed of the engine's `StatementHandle`."""

    def wait(self, timeout: float | None = None) -> bool: ...

    def result(self) -> None: ...

    def cancel(self) -> None: ...


class Query:
    """Any thread may use it."""

    def __init__(self, user: str) -> None:
        self.id = str(uuid4())
        self.user = user
        self.handle: Handle | None = None
        """Is let go at its end, with all that a failure's traceback holds."""
        self.failure: Failure | None = None

    def wait(self, seconds: float | None = 0) -> bool:
        """Whether it has ended."""
        if handle := self.handle:
            if not handle.wait(seconds):
                return False
            try:
                handle.result()
            except SqlError as error:
                self.failure = Failure.of(error)
            except Exception:
                _log.exception("Internal error")
                self.failure = Failure.of(internal_error())
            self.handle = None
        return True

    def cancel(self) -> None:
        if handle := self.handle:
            handle.cancel()


class Queries:
    """What the sessions of a server share: its latest queries, their results, and their transfers of files."""

    def __init__(self, engine: Engine, limits: Limits) -> None:
        self.limits = limits
        self.spool = Spool(engine.store.folder.scratch, limits)
        self.transfers = Transfers(limits)
        self._latest: OrderedDict[str, Query] = OrderedDict()
        self._lock = Lock()

    def add(self, query: Query) -> None:
        with self._lock:
            self._latest[query.id] = query
            if len(self._latest) > self.limits.queries:
                self._latest.pop(next((each.id for each in self._latest.values() if each.wait()), ""), None)

    def find(self, query_id: str, user: str) -> Query | None:
        query = self._latest.get(query_id)
        return query if query and query.user == user else None

    def outcome(self, query_id: str, user: str, seconds: float) -> SpooledResult | Failure | None:
        """None if it is still running after `seconds`. One of several statements has a result, but is no `Query`."""
        query = self.find(query_id, user)
        if query and not query.wait(seconds):
            return None
        if query and query.failure:
            return query.failure
        result = self.spool.get(query_id)
        return result if result and result.user == user else not_found(query_id)

    def chunk(self, query_id: str, secret: str, index: str) -> Response:
        result = self.spool.get(query_id)
        if (
            result
            and hmac.compare_digest(secret.encode(), result.secret.encode())
            and re.fullmatch("[0-9]{1,9}", index)
            and (chunk := self.spool.open_chunk(result, int(index)))
        ):
            return Response(chunk, content_type="application/octet-stream")
        return Response.refusal(HTTPStatus.NOT_FOUND, "There is no such chunk, or its result is no longer kept.")

    def expire(self, now: float) -> None:
        self.spool.expire(now)
        self.transfers.expire(now)


def not_found(query_id: str) -> Failure:
    message = f"Statement {query_id[:80]} not found, or its result is no longer kept"
    return Failure.of(SqlError(message, Condition.UNDEFINED_QUERY))
