"""Runs what one request asks for on an engine session, and leaves each result in the spool."""

from collections.abc import Sequence
from uuid import uuid4

from msgspec import Struct

from snowpond.engine.api import (
    Batch,
    Binds,
    BoundColumn,
    Condition,
    Kind,
    Piece,
    Result,
    ResultColumn,
    Session,
    SqlError,
    SqlType,
    StatementKind,
    Value,
    Verb,
    count_binds,
    first_word,
    invalid,
    split,
    unsupported,
    wrong_count,
)
from snowpond.engine.features.loading.api import FileTransfer, staged_binds
from snowpond.proxy.snowflake.answers import statement_type_id
from snowpond.proxy.snowflake.bindings import bound_columns
from snowpond.proxy.snowflake.clients import Client
from snowpond.proxy.snowflake.messages import Json, QueryRequest
from snowpond.proxy.snowflake.queries import Queries

_UNTYPED = Value(None, SqlType(Kind.NULL))
_TRANSFERS = ("PUT", "GET")
_SEVERAL = ResultColumn("multiple statement execution", SqlType(Kind.TEXT))
_STATS = {
    "numRowsInserted": "number of rows inserted",
    "numRowsUpdated": "number of rows updated",
    "numRowsDeleted": "number of rows deleted",
    "numDmlDuplicates": "number of multi-joined rows updated",
}


class Execution(Struct, frozen=True):
    request: QueryRequest
    query_id: str
    client: Client
    queries: Queries
    base_url: str

    def run(self, session: Session) -> None:
        script = self.request.sql_text
        pieces, wanted = list(split(script)), session.parameters["MULTI_STATEMENT_COUNT"]
        if not pieces:
            raise invalid("Empty SQL statement.", Condition.EMPTY_STATEMENT)
        if wanted not in (0, len(pieces)):
            raise wrong_count(len(pieces), wanted)
        columns = bound_columns(self.request.bindings or {})
        if len(pieces) > 1:
            return self._run_several(session, pieces, columns)
        text = script[: script.index(pieces[0].text)] + pieces[0].text  # so that lines keep their numbers
        if self.request.describe_only:
            return self._describe(session, text, columns)
        if self.request.bind_stage:
            columns = staged_binds(
                session, self.request.bind_stage, count_binds(text), self.queries.limits.staged_binds_bytes
            )
        return self._keep(session, self._execute(session, text, columns))

    def _execute(self, session: Session, text: str, columns: Sequence[BoundColumn]) -> Result:
        binds = Binds.of_row(columns, 0)
        if columns and len(columns[0].values) > 1:
            return session.execute(Batch.parse(session, text, columns), query_id=self.query_id)
        if first_word(text) in _TRANSFERS and isinstance(transfer := session.parse(text, binds), FileTransfer):
            self.client.check_moves_files()
            return session.execute(transfer.by_client(), binds, query_id=self.query_id)
        return session.execute(text, binds, stream=True, query_id=self.query_id)

    def _describe(self, session: Session, text: str, columns: Sequence[BoundColumn]) -> None:
        count = count_binds(text)
        binds = Binds.of_row(columns, 0) if columns else Binds([_UNTYPED] * count)
        description, kind = session.describe(text, binds), session.parse(text, binds).statement_kind
        shown = description.columns or description.counts or Result.status().columns
        details = {"numberOfBinds": count, "arrayBindSupported": kind.verb is Verb.INSERT and count > 0}
        self._keep(session, Result(shown, [], query_id=self.query_id, kind=kind), details)

    def _run_several(self, session: Session, pieces: Sequence[Piece], columns: Sequence[BoundColumn]) -> None:
        if self.request.describe_only:
            raise unsupported("Describing several statements at once")
        if self.request.bind_stage or any(len(column.values) > 1 for column in columns):
            raise unsupported("Array binding with several statements")
        ids, types = [], []
        for piece in pieces:
            count = count_binds(piece.text) if columns else 0
            own, columns = columns[:count], columns[count:]
            try:
                if first_word(piece.text) in _TRANSFERS:
                    raise invalid("PUT and GET cannot be among several statements", Condition.UNSUPPORTED)
                result = session.execute(piece.text, Binds.of_row(own, 0), stream=True, query_id=str(uuid4()))
                self._keep(session, result)
            except SqlError as error:
                raise error if error.is_a(Condition.CANCELLED) else _failed_among_several(piece, error) from None
            ids.append(result.query_id)
            types.append(str(statement_type_id(result.kind)))
        rows = [("Multiple statements executed successfully.",)]
        whole = Result([_SEVERAL], [rows], query_id=self.query_id, kind=StatementKind(Verb.MULTI_STATEMENT))
        session.engine.results.keep(whole)
        self._keep(session, whole, {"resultIds": ",".join(ids), "resultTypes": ",".join(types)})

    def _keep(self, session: Session, result: Result, details: Json | None = None) -> None:
        if result.transfer:
            details = self.queries.transfers.permit(
                result.transfer, self.base_url, presigned=self.client.needs_presigned_urls
            )
        elif result.affected is not None and not result.shown:
            counts = dict(zip((column.name for column in result.columns), next(result.rows()), strict=True))
            stats = {
                key: sum(n for name, n in counts.items() if name.startswith(start)) for key, start in _STATS.items()
            }
            details = {"stats": stats}
        self.queries.spool.add(session, result, self.client.result_format(session, result.kind), details or {})


def _failed_among_several(piece: Piece, error: SqlError) -> SqlError:
    """Snowflake runs several statements by a JavaScript procedure, and clients know the number of its failure."""
    message = f'Execution of multiple statements failed on statement "{piece.text[:200]}" (at line {piece.line}).'
    return SqlError(f"{message}\n{error}", Condition.JAVASCRIPT_EXCEPTION, hint=error.hint)
