"""Answers what a procedure asks through `static/snowflake.js`."""

from collections.abc import Iterator
from itertools import islice

from snowpond.engine.base.errors import SqlError, unsupported
from snowpond.engine.base.types import BIGINT, NULL, TEXT, Kind, Value, named_type
from snowpond.engine.features.javascript.cells import from_cell, to_cell
from snowpond.engine.features.javascript.sandbox import Message
from snowpond.engine.features.scripting.faults import is_catchable
from snowpond.engine.features.scripting.procedures.activations import run_child
from snowpond.engine.features.scripting.values import convert
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.splitter import only_statement

_PAGE_ROWS = 1000


class Statements:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._unsent: dict[str, Iterator[list[str | None]]] = {}
        """The rest of each result that did not fit in one page, by query id."""

    def answer(self, asked: Message) -> Message:
        try:
            return self._serve(asked)
        except SqlError as error:
            if not is_catchable(error):
                raise
            details = {"message": error.message, "hint": error.hint, "condition": error.condition.name}
            return {"error": {**details, "code": error.code, "state": error.condition.sqlstate}}

    def _serve(self, asked: Message) -> Message:
        match asked["question"]:
            case "execute":
                binds = Binds([self._value(*cell) for cell in asked["binds"]])
                return self._described(run_child(self._session, only_statement(asked["text"]), binds))
            case "page":
                return {"rows": self._page(asked["queryId"])}
            case "format":
                return {"text": convert(self._session, self._value(*asked["cell"]), TEXT).value}
        raise unsupported(f"{asked['what']} in a JavaScript procedure")

    def _value(self, text: str | None, kind: str) -> Value:
        if text is None:
            return Value(None, NULL)
        return Value(int(text), BIGINT) if kind == Kind.NUMBER else from_cell(self._session, text, named_type(kind))

    def _described(self, result: Result) -> Message:
        columns = result.columns
        self._unsent[result.query_id] = (
            [to_cell(value, column.type) for value, column in zip(row, columns, strict=True)] for row in result.rows()
        )
        counts = () if result.affected is None else next(result.rows(), ())
        return {
            "queryId": result.query_id,
            "columns": [_column(column) for column in columns],
            "rowCount": sum(map(len, result.chunks)),
            "rows": self._page(result.query_id),
            "affected": result.affected or 0,
            "counts": {column.name: n for column, n in zip(columns, counts, strict=False) if isinstance(n, int)},
        }

    def _page(self, query_id: str) -> list[list[str | None]]:
        rows = list(islice(self._unsent[query_id], _PAGE_ROWS))
        if len(rows) < _PAGE_ROWS:
            del self._unsent[query_id]
        return rows


def _column(column: ResultColumn) -> Message:
    if column.type.units:
        raise unsupported("An interval in a result for JavaScript", "Cast it to VARCHAR.")
    type_ = column.type.carrier
    return {"name": column.name, "kind": type_.kind, "scale": type_.scale, "precision": type_.precision}
