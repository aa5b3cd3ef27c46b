"""A session in Snowflake's style, over the wire. `snowpond run` and the Python API are both such clients."""

from collections.abc import Callable, Sequence
from typing import Any

import psycopg

from snowpond.errors import Error


class Client:
    def __init__(self, url: str, on_notice: Callable[[str], None] = lambda message: None) -> None:
        try:
            self._connection = psycopg.connect(url, autocommit=True, prepare_threshold=None, client_encoding="utf8")
        except psycopg.Error as error:
            raise Error(f"Cannot connect: {' '.join(str(error).split())}") from None
        self._connection.add_notice_handler(lambda notice: on_notice(notice.message_primary or ""))
        self.execute("ALTER SESSION SET CLIENT_STYLE = 'snowflake'")

    @property
    def is_lost(self) -> bool:
        return self._connection.closed

    @property
    def in_transaction(self) -> bool:
        return self._connection.info.transaction_status is psycopg.pq.TransactionStatus.INTRANS

    def execute(self, text: str, place: str = "", *, values: Sequence[str] = ()) -> psycopg.Cursor[tuple[Any, ...]]:
        """A cursor on the result of the last statement in `text`. Each of `values` fills a `%s`."""
        __tracebackhide__ = True
        if any("\0" in each for each in (text, *values)):  # libpq would cut the statement short there
            raise Error("The statement holds a NUL character", sqlstate="22021", place=place)
        try:
            cursor = self._connection.execute(text.encode(), values or None)
        except psycopg.Error as error:
            message = error.diag.message_primary or " ".join(str(error).split())
            raise Error(message, sqlstate=error.sqlstate, hint=error.diag.message_hint, place=place) from None
        while cursor.nextset():
            pass
        return cursor

    def close(self) -> None:
        self._connection.close()
