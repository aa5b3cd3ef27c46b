"""Records of files that are alike, as DuckDB scans them."""

import glob
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlglot import exp

from snowpond.engine.binder.calls import apply
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Field, Typed, literal
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.loading.formats.options import Format
from snowpond.engine.types import TEXT, VARIANT, Kind

FILE = "_file"
"""The file's place in the scan, from 0."""
RECORD = "_record"
"""The record's place in its file, from 1."""
BROKEN = "_broken"
"""The record could not be read, so its fields mean nothing."""
ALIAS = "staged"
_NO_TEXT = Typed(sql.cast(exp.Null(), TEXT), TEXT)


@dataclass(frozen=True)
class Batch(ABC):
    query: sql.Tree
    """It yields FILE, RECORD, BROKEN, and what the fields are made of."""
    format: Format

    @property
    def source(self) -> sql.Tree:
        """The item of FROM that the fields are read from."""
        return sql.aliased(self.query, ALIAS)

    @abstractmethod
    def field(self, position: int, scope: Scope) -> Typed:
        """`$position`."""

    @abstractmethod
    def named(self, name: str, scope: Scope, *, ignore_case: bool) -> Typed:
        """What MATCH_BY_COLUMN_NAME gives a column of this name."""


@dataclass(frozen=True)
class CsvBatch(Batch):
    header: Sequence[str]
    width: int
    read: Callable[[int], sql.Tree]

    def field(self, position: int, scope: Scope) -> Typed:
        return Typed(self.read(position), TEXT) if position <= self.width else _NO_TEXT

    def named(self, name: str, scope: Scope, *, ignore_case: bool) -> Typed:
        index = _index_of(name, self.header, ignore_case)
        return literal(None) if index is None else self.field(index + 1, scope)


@dataclass(frozen=True)
class JsonBatch(Batch):
    def field(self, position: int, scope: Scope) -> Typed:
        _check_first(position, self.format)
        return apply("PARSE_JSON", scope, Typed(own("content"), TEXT))

    def named(self, name: str, scope: Scope, *, ignore_case: bool) -> Typed:
        value = apply("GET_IGNORE_CASE" if ignore_case else "GET", scope, self.field(1, scope), literal(name))
        if not (self.format.trim_space or self.format.null_if):
            return value
        text = _cleaned(apply("TO_VARCHAR", scope, value).tree, self.format)
        choice = "CASE WHEN $1 IS NULL THEN NULL WHEN $2 THEN to_json($1) ELSE $3 END"
        return Typed(sql.template(choice, text, apply("IS_VARCHAR", scope, value).tree, value.tree), VARIANT)


@dataclass(frozen=True)
class ParquetBatch(Batch):
    columns: Sequence[Field]

    def field(self, position: int, scope: Scope) -> Typed:
        _check_first(position, self.format)
        pairs = [part for index, column in enumerate(self.columns) for part in (literal(column.name), self._read(index, scope))]
        function = "OBJECT_CONSTRUCT_KEEP_NULL" if self.format.use_vectorized_scanner else "OBJECT_CONSTRUCT"
        return apply("TO_VARIANT", scope, apply(function, scope, *pairs))

    def named(self, name: str, scope: Scope, *, ignore_case: bool) -> Typed:
        index = _index_of(name, [column.name for column in self.columns], ignore_case)
        value = literal(None) if index is None else self._read(index, scope)
        return Typed(_cleaned(value.tree, self.format), TEXT) if value.kind is Kind.TEXT else value

    def _read(self, index: int, scope: Scope) -> Typed:
        value = self.columns[index].read(ALIAS)
        return apply("PARSE_JSON", scope, Typed(value.tree, TEXT)) if value.kind is Kind.VARIANT else value


def own(slot: str) -> sql.Tree:
    return sql.column(slot, ALIAS)


def exact_path(path: Path) -> str:
    """DuckDB takes every path for a pattern."""
    return glob.escape(str(path))


def null_if(text: sql.Tree, markers: Sequence[str]) -> sql.Tree:
    if not markers:
        return text
    return sql.template("CASE WHEN $1 IN ($2) THEN NULL ELSE $1 END", text, [sql.literal(each) for each in markers])


def _cleaned(text: sql.Tree, format_: Format) -> sql.Tree:
    return null_if(sql.call("trim", text, " \t") if format_.trim_space else text, format_.null_if)


def _index_of(name: str, names: Sequence[str], ignore_case: bool) -> int | None:
    for fold in (str, str.upper) if ignore_case else (str,):
        for index, each in enumerate(names):
            if fold(each) == fold(name):
                return index
    return None


def _check_first(position: int, format_: Format) -> None:
    if position != 1:
        message = f"Invalid identifier '${position}': the {format_.type} file format produces only the column $1"
        raise invalid(message, State.UNDEFINED_COLUMN)
