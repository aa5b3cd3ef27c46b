"""ALTER TABLE's actions on columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

from snowpond.engine.catalog.lookup import wrong_kind
from snowpond.engine.catalog.objects import Table
from snowpond.engine.ddl.tables.columns import ColumnSpec, read_default
from snowpond.engine.ddl.tables.constraints import with_constraints
from snowpond.engine.ddl.tables.reshaping import Reshaping
from snowpond.engine.objects import altering
from snowpond.engine.objects.columns import read_note, read_type
from snowpond.engine.sessions.session import Session
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.reader import Reader

Change: TypeAlias = Callable[[Reshaping], None]


@dataclass(frozen=True)
class ChangeColumns(altering.Action[Table]):
    changes: Sequence[Change]

    @classmethod
    def parse(cls, reader: Reader) -> Self | None:
        if reader.accept("RENAME COLUMN") or (not reader.at("RENAME TO") and reader.accept("RENAME")):
            old, _, new = reader.identifier(), reader.expect("TO"), reader.identifier()
            return cls([lambda shape: shape.rename(shape.column(old), new)])
        if reader.peek(1) in ("ROW", "SEARCH", "DATA", "ALL") and reader.peek(2) in _NOT_COLUMNS:
            return None
        if reader.accept("ADD"):
            return cls(_read_each(reader, partial(_read_addition, reader)))
        if reader.accept("DROP"):
            reader.accept("COLUMN")
            if_exists = bool(reader.accept("IF EXISTS"))
            return cls(_read_each(reader, lambda: partial(_drop, reader.identifier(), if_exists)))
        if reader.accept("ALTER", "MODIFY"):
            return cls(_read_each(reader, partial(_read_alteration, reader)))
        return None

    def apply(self, session: Session, target: Table) -> None:
        if type(target) is not Table:
            raise wrong_kind(session.catalog, target, Table.KIND)
        with session.engine.store.latched(target.id):
            shape = Reshaping(session, target)
            for change in self.changes:
                change(shape)
            shape.save()


_NOT_COLUMNS = ("ACCESS", "OPTIMIZATION", "METRIC", "ROW")


def _read_each(reader: Reader, read: Callable[[], Change]) -> list[Change]:
    def read_one() -> Change:
        reader.accept("COLUMN", "ADD COLUMN", "DROP COLUMN")
        return read()

    reader.accept("COLUMN")
    return reader.parenthesized(read_one) if reader.at("(") else reader.listed(read_one)


def _read_addition(reader: Reader) -> Change:
    if_not_exists, spec = bool(reader.accept("IF NOT EXISTS")), ColumnSpec.read(reader)

    def add(shape: Reshaping) -> None:
        if not (if_not_exists and shape.has_column(spec.name)):
            shape.add(spec)
            shape.table = with_constraints(shape.session, shape.table, spec.constraints)

    return add


def _drop(name: Ident, if_exists: bool, shape: Reshaping) -> None:
    if not if_exists or shape.has_column(name):
        shape.drop(shape.column(name))


def _read_alteration(reader: Reader) -> Change:
    name = reader.identifier()
    if word := reader.accept("SET NOT NULL", "NOT NULL", "DROP NOT NULL", "NULL"):
        return lambda shape: shape.set_nullable(shape.column(name), word in ("DROP NOT NULL", "NULL"))
    if word := reader.accept("SET DEFAULT", "DROP DEFAULT"):
        default = read_default(reader) if word == "SET DEFAULT" else None
        return lambda shape: shape.set_default(shape.column(name), default)
    if note := read_note(reader):
        return lambda shape: shape.put(note(shape.session, shape.column(name)))
    if not reader.accept("SET DATA TYPE", "TYPE") and reader.at("SET", "UNSET", "DROP"):
        raise reader.refuse("ALTER COLUMN")
    type_ = read_type(reader)
    type_ = replace(type_, collation=reader.string()) if reader.accept("COLLATE") else type_
    return lambda shape: shape.set_type(shape.column(name), type_)
