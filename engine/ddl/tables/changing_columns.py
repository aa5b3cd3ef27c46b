"""ALTER TABLE's actions on columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self, TypeAlias

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.catalog.objects import Column, Table
from snowpond.engine.conversions.rules import assign
from snowpond.engine.ddl.sequences import is_nextval
from snowpond.engine.ddl.tables.columns import ColumnSpec, check_name_is_free, read_default, with_default
from snowpond.engine.ddl.tables.constraints import with_constraints
from snowpond.engine.ddl.tables.creating import check_clustering
from snowpond.engine.dml.writing import columns_named, default_value, storage_type
from snowpond.engine.duck import sql
from snowpond.engine.duck.values import to_text
from snowpond.engine.errors import SqlError, State, invalid
from snowpond.engine.objects import altering, lifetimes
from snowpond.engine.sessions.binds import NO_BINDS
from snowpond.engine.sessions.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import stored_expression
from snowpond.engine.types import DEFAULT_TEXT_LENGTH, Kind, SqlType


@dataclass
class Reshaping:
    """Changes to a table that commit together, or not at all."""

    session: Session
    table: Table
    statements: list[sql.Tree] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)

    def save(self) -> None:
        altering.save(self.session, self.table, steps=lifetimes.steps(self.statements), also=self.edits)

    def column(self, name: Ident) -> Column:
        return columns_named(Context(self.session), self.table, [name])[0]

    def has_column(self, name: Ident) -> bool:
        return any(column.name == name.text for column in self.table.columns)

    def put(self, new: Column) -> None:
        self.table = replace(self.table, columns=tuple(new if c.id == new.id else c for c in self.table.columns))

    def add(self, spec: ColumnSpec) -> None:
        self.table = spec.added_to(self.session, self.table, self.edits)
        column = self.table.columns[-1]
        if column.default:
            self.put(column := replace(column, initial=self._constant_default(column)))
        if column.sequence and self._has_row():
            raise invalid(f"Cannot add column '{column.name}' with a sequence as its default to a table that has rows")
        if not column.nullable and column.initial is None and self._has_row():
            message = f"Non-nullable column '{column.name}' cannot be added to a non-empty table without a default"
            raise invalid(message, State.NOT_NULL)
        default = exp.ColumnConstraint(kind=exp.DefaultColumnConstraint(this=column.filler()))
        definition = exp.ColumnDef(this=sql.name(column.slot), kind=sql.physical(column.type), constraints=[default])
        self.statements += layout.alter(self.table.id, definition)

    def drop(self, column: Column) -> None:
        if len(self.table.visible_columns) == 1:
            raise invalid(f"Cannot drop '{column.name}', the only column of table '{self.table.name}'")
        self.table = replace(
            self.table,
            columns=tuple(each for each in self.table.columns if each.id != column.id),
            constraints=tuple(key for key in self.table.constraints if column.id not in key.columns),
        )
        try:
            check_clustering(self.session, self.table)
        except SqlError:
            raise invalid(f"Cannot drop column '{column.name}', which belongs to a clustering key") from None
        self.statements += layout.alter(self.table.id, exp.Var(this=f"DROP COLUMN {column.slot}"))

    def rename(self, column: Column, name: Ident) -> None:
        check_name_is_free(self.table, name)
        if self.table.cluster_by:
            keys = stored_expression(self.table.cluster_by).copy()
            for each in keys.find_all(exp.Column):
                if Ident.of(each.this).text == column.name:
                    each.set("this", exp.to_identifier(name.text, quoted=name.quoted))
            self.table = replace(self.table, cluster_by=keys.sql("snowflake", comments=False))
        self.put(replace(column, name=name.text, quoted=name.quoted))

    def set_nullable(self, column: Column, nullable: bool) -> None:
        if not nullable and self._has_row(sql.template("$1 IS NULL", sql.column(column.slot))):
            raise invalid(f"Column '{column.name}' contains NULL values, so it cannot be NOT NULL", State.NOT_NULL)
        self.put(replace(column, nullable=nullable))

    def set_default(self, column: Column, default: str | None) -> None:
        if default is None:
            if column.initial is not None:
                raise invalid(f"Cannot drop the default of column '{column.name}', which ALTER TABLE added with it")
            self.put(replace(column, default=None, sequence=None))
        elif column.sequence and is_nextval(stored_expression(default)):
            self.put(with_default(self.session, column, default))
        else:
            raise invalid(f"Cannot set the default of column '{column.name}': only a sequence can replace a sequence")

    def set_type(self, column: Column, type_: SqlType) -> None:
        old, new = column.type, replace(storage_type(type_), narrow=column.type.narrow)
        if reason := _why_not(old, new):
            raise SqlError(
                f"Cannot change column {column.name} from type {old} to {new}{reason}", State.INVALID_STATEMENT
            )
        if old.kind is Kind.NUMBER and new.precision < old.precision:
            limit = 10 ** (new.precision - new.scale)
            if self._has_row(sql.template("abs($1) >= $2", sql.column(column.slot), limit)):
                raise invalid(
                    f"Cannot change column {column.name} to {new}: some values do not fit", State.OUT_OF_RANGE
                )
            if not old.narrow:  # rows that Time Travel keeps may not fit either, so DuckDB has the last word
                new = replace(new, narrow=storage_type(type_).narrow and new.precision <= 18)
        self.put(changed := replace(column, type=new))
        if sql.physical(new) != sql.physical(old):
            self.statements += layout.retype(self.table.id, changed)

    def _has_row(self, where: sql.Tree | None = None) -> bool:
        rows = sql.select([exp.true()], layout.present(self.table.id), where)
        return bool(self.session.engine.store.run(sql.template("SELECT * FROM $1 LIMIT 1", sql.aliased(rows, "found"))))

    def _constant_default(self, column: Column) -> str | None:
        context = Context(self.session)
        value = assign(context, default_value(context, column), column.type, column.name)
        if value.tree.find(exp.Placeholder, exp.Table) or sql.is_volatile(value.tree):
            raise invalid(f"Invalid column default expression [{column.default}]: ADD COLUMN takes only a constant")
        return to_text(context.deferred(value, "DEFAULT")(self.session, NO_BINDS), column.type)


def _why_not(old: SqlType, new: SqlType) -> str | None:
    if old.kind is not new.kind:
        return "."
    if old.scale != new.scale:
        return ", because changing the scale of a number is not supported."
    if old.collation != new.collation:
        return ", because they have incompatible collations."
    if (new.length or DEFAULT_TEXT_LENGTH) < (old.length or DEFAULT_TEXT_LENGTH):
        return ", because reducing the length is not supported."
    return "." if old.kind is not Kind.NUMBER and old.precision != new.precision else None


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
    if note := read_column_note(reader):
        return lambda shape: shape.put(note(shape.session, shape.column(name)))
    if not reader.accept("SET DATA TYPE", "TYPE") and reader.at("SET", "UNSET", "DROP"):
        raise reader.refuse("ALTER COLUMN")
    type_ = reader.data_type()
    type_ = replace(type_, collation=reader.string()) if reader.accept("COLLATE") else type_
    return lambda shape: shape.set_type(shape.column(name), type_)


def read_column_note(reader: Reader) -> Callable[[Session, Column], Column] | None:
    """A change of a column's comment or tags, if that is next."""
    if word := reader.accept("COMMENT", "SET COMMENT", "UNSET COMMENT"):
        reader.accept("=")
        comment = None if word == "UNSET COMMENT" else reader.string()
        return lambda session, column: replace(column, comment=comment)
    if tags := altering.tags(reader):
        return lambda session, column: replace(column, tags=tags.changed(session, column.tags))
    return None
