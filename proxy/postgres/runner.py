"""Runs a portal's statement, and sends its rows and its command tag."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager

from snowpond.engine.api import Condition, Result, ResultColumn, SqlError, StatementKind, Verb
from snowpond.engine.features.postgres.api import TEXT, VARCHAR, Portal, ResultChanged, is_atomic_script, sent_as
from snowpond.proxy.postgres.client import Client
from snowpond.proxy.postgres.encoding.rows import RowWriter
from snowpond.proxy.postgres.protocol import backend
from snowpond.proxy.postgres.protocol.frontend import for_each
from snowpond.proxy.postgres.protocol.tags import command_tag

_UNANNOUNCED_ROWS = (
    "The statement ran, but its rows were not sent: the driver asked for their columns before they were known. "
    "Read them with RESULT_SCAN(LAST_QUERY_ID())."
)


class Runner:
    def __init__(self, client: Client) -> None:
        self._client, self._session, self._channel = client, client.session, client.channel
        self._batch: str | None = None
        """The statement whose repeats the open transaction was begun for."""

    def execute(
        self,
        portal: Portal,
        limit: int | None = None,
        *,
        describing: bool = False,
        simple: bool = False,
        batching: bool = False,
    ) -> bool:
        """Says whether the portal was read to its end. If `batching`, the client may send the statement again."""
        if portal.text != self._batch:
            self.end_batch(commit=True)
        if portal.result and not portal.result.shown:
            raise SqlError("The portal's statement has already run", Condition.WRONG_STATE)
        is_first_run = portal.result is None
        result = portal.result or (self._run(portal, batching) if portal.text else None)
        columns = result.columns if result and result.shown else None
        if describing:
            portal.described = None
            if columns is not None:
                formats = for_each(portal.binary, len(columns))
                self._channel.write(backend.row_description(columns, self._session.dialect, formats))
            elif not simple:
                self._channel.write(backend.NO_DATA)
        if result is None:
            self._channel.write(backend.EMPTY_QUERY)
            return True
        count = result.affected if is_first_run or result.affected is None else 0
        if columns is not None and portal.described and portal.described.columns is None:
            self._session.notice(_UNANNOUNCED_ROWS)
        elif columns is not None:
            with self._session.reading(result):
                sent = self._send_rows(portal, columns, limit)
                if sent == limit and portal.has_more():
                    return False
            count = sent if count is None else count
        self._channel.write(backend.command_complete(command_tag(result.kind, count or 0)))
        return True

    @contextmanager
    def script(self, texts: Sequence[str]) -> Iterator[None]:
        """Around the statements of one simple query. They commit one by one, except for some of dbt's."""
        session = self._session
        if not (self._commits_each and is_atomic_script(session, texts)):
            yield
            return
        session.transactions.begin()
        try:
            yield
        except BaseException:
            session.transactions.roll_back()
            raise
        session.transactions.commit()

    @property
    def _commits_each(self) -> bool:
        return self._session.transaction is None and self._session.parameters["AUTOCOMMIT"]

    def end_batch(self, *, commit: bool) -> None:
        if self._batch is not None:
            self._batch = None
            (self._session.transactions.commit if commit else self._session.transactions.roll_back)()

    def _run(self, portal: Portal, batching: bool) -> Result:
        session = self._session
        if batching and self._commits_each and self._kind(portal).is_dml:
            self._batch = portal.text
            session.transactions.begin()
        result = session.execute(portal.text, portal.binds, stream=True)
        if result.kind.verb in (Verb.COMMIT, Verb.ROLLBACK) and session.transaction is None:
            self._client.close_cursors(even_held=False)
        return portal.open(result)

    def _kind(self, portal: Portal) -> StatementKind:
        return self._session.parse(portal.text, portal.binds).statement_kind

    def _send_rows(self, portal: Portal, columns: Sequence[ResultColumn], limit: int | None) -> int:
        writer = RowWriter(columns, self._formats(portal, columns), self._session.parameters["TIMEZONE"])
        count = 0
        with closing(writer.stream(portal.take(limit))) as encoded:
            for rows, messages in encoded:
                self._session.check_cancelled()
                self._channel.write(messages)
                count += rows
        return count

    def _formats(self, portal: Portal, columns: Sequence[ResultColumn]) -> list[bool]:
        if portal.described is None:
            return for_each(portal.binary, len(columns))
        described = portal.described.columns or ()
        if (fitted := _fitted(for_each(portal.binary, len(described)), columns, described)) is not None:
            return fitted
        if self._kind(portal).verb is Verb.SELECT:
            raise ResultChanged  # the driver will run it again, which only a query can bear
        raise SqlError(_UNANNOUNCED_ROWS, Condition.UNSUPPORTED)


def _fitted(
    formats: Sequence[bool], columns: Sequence[ResultColumn], described: Sequence[ResultColumn]
) -> list[bool] | None:
    """The formats in which the client will read each value rightly, given the types that it was told of."""
    if len(described) != len(columns):
        return None
    fitted = []
    for is_binary, column, promised in zip(formats, columns, described, strict=True):
        actual, expected = sent_as(column), sent_as(promised)
        if is_binary and actual != expected and expected not in (TEXT, VARCHAR):
            return None
        fitted.append(is_binary and actual == expected)  # text is the same in both formats
    return fitted
