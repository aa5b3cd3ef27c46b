"""What the translation of one statement knows: typed expressions, the names in reach, and what to supply later."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.relations import CatalogRelation
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.plans import Provider
from snowpond.engine.syntax.names import Ident


@dataclass(frozen=True)
class Term:
    tree: sql.Tree
    type: PgType
    name: str = "?column?"
    """Its column's name, unless it is given one."""
    bind: int | None = None
    """The position of the parameter that it is."""

    @property
    def is_unknown(self) -> bool:
        """It is a string literal, a NULL or a parameter, and takes its type from its use."""
        return self.type.name == "unknown"


class Field(NamedTuple):
    name: str
    type: PgType
    slot: str


class Query(NamedTuple):
    tree: sql.Tree
    fields: Sequence[Field]


@dataclass
class FromItem:
    """A relation of one database, which is the session's unless it was named."""

    relation: CatalogRelation
    database: Ident | None = None
    slots_read: set[str] = field(default_factory=set)


@dataclass
class Range:
    """An item of FROM."""

    name: str
    alias: str
    fields: Sequence[Field]
    source: FromItem | None = None
    merged: set[str] = field(default_factory=set)
    """The columns that USING has made one with another range's."""

    def term(self, column: Field) -> Term:
        if self.source:
            self.source.slots_read.add(column.slot)
        tree = exp.Column(this=exp.to_identifier(column.slot, quoted=True), table=sql.name(self.alias))
        return Term(tree, column.type, column.name)


class Translation:
    def __init__(self, binds: Binds) -> None:
        self.binds = binds
        self.providers: dict[str, Provider] = {}
        self.inferred: dict[int, PgType] = {}
        self.sources: dict[str, FromItem] = {}
        """By the name that the generated SQL reads each as."""
        self._numbers = count(1)

    def unique(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def parameter(self, provide: Provider) -> sql.Tree:
        key = self.unique("p")
        self.providers[key] = provide
        return sql.parameter(key)


@dataclass
class Scope:
    translation: Translation
    outer: Scope | None = None
    ranges: list[Range] = field(default_factory=list)
    common_tables: Mapping[str, Query] = field(default_factory=dict)

    def inner(self) -> Scope:
        return Scope(self.translation, self, [], self.common_tables)

    def column(self, name: str, table: str | None) -> Term:
        for scope in self._outward():
            ranges = [each for each in scope.ranges if table in (None, each.name)]
            found = [
                (each, column)
                for each in ranges
                for column in each.fields
                if column.name.lower() == name.lower() and (table or column.name not in each.merged)
            ]
            found = [(each, column) for each, column in found if column.name == name] or found
            if len(found) > 1:
                raise invalid(f'Column reference "{name}" is ambiguous', Condition.AMBIGUOUS)
            if found:
                return found[0][0].term(found[0][1])
            if table and ranges:
                break
        known = (column.name for each in self.ranges for column in each.fields)
        full_name = f"{table}.{name}" if table else name
        raise SqlError(
            f'Column "{full_name}" does not exist', Condition.UNDEFINED_COLUMN, hint=did_you_mean(name, known)
        )

    def star(self, table: str | None) -> list[Term]:
        ranges = [each for each in self.ranges if table in (None, each.name)]
        if not ranges:
            raise invalid(
                f'FROM has no table "{table}"' if table else "SELECT * needs a FROM", Condition.UNDEFINED_TABLE
            )
        return [each.term(c) for each in ranges for c in each.fields if table or c.name not in each.merged]

    def has_column(self, name: str) -> bool:
        return any(column.name == name for each in self.ranges for column in each.fields)

    def _outward(self) -> Iterator[Scope]:
        yield self
        if self.outer:
            yield from self.outer._outward()
