"""A column's definition, as CREATE TABLE and ADD COLUMN write it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Self

from snowpond.engine.binder.context import Context
from snowpond.engine.catalog.objects import Column, Table
from snowpond.engine.conversions.collation import collation_named
from snowpond.engine.conversions.rules import assign
from snowpond.engine.ddl.sequences import Identity, Numbering, is_nextval, sequence_of
from snowpond.engine.ddl.tables.constraints import ConstraintSpec
from snowpond.engine.ddl.tables.expressions import bind_over, columns_in
from snowpond.engine.dml.writing import storage_type
from snowpond.engine.duck import sql
from snowpond.engine.errors import SqlError, State, invalid, unsupported
from snowpond.engine.objects.columns import read_type
from snowpond.engine.objects.properties import read_tag, tag_values
from snowpond.engine.parameters import define_parameter
from snowpond.engine.sessions.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import stored_expression
from snowpond.engine.types import NUMERIC_KINDS, Kind, SqlType

_AFTER_DEFAULT = (
    *(",", "NOT NULL", "COMMENT", "COLLATE", "CONSTRAINT", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY", "REFERENCES"),
    *("CHECK", "WITH", "TAG (", "MASKING POLICY", "AUTOINCREMENT", "IDENTITY"),
)

define_parameter(
    "DEFAULT_DDL_COLLATION", "", "The collation of new text columns that name none", on=("DATABASE", "SCHEMA", "TABLE")
)


@dataclass
class ColumnSpec:
    name: Ident
    type: SqlType | None = None
    """CREATE TABLE AS and CREATE VIEW need none."""
    collation: str | None = None
    nullable: bool = True
    default: str | None = None
    numbering: Numbering | None = None
    comment: str | None = None
    tags: list[tuple[Name, str]] = field(default_factory=list)
    constraints: list[ConstraintSpec] = field(default_factory=list)

    @classmethod
    def read(cls, reader: Reader) -> Self:
        reader.refuse_reserved()
        spec = cls(reader.identifier())
        if not reader.at(",", ")", "COMMENT", "WITH", "TAG (", "NOT NULL", "AS"):
            spec.type = read_type(reader)
        while not (reader.done or reader.at(",", ")")):
            spec._read_clause(reader)
        if spec.default and spec.numbering:
            raise invalid(f"Column '{spec.name}' cannot have both a DEFAULT and AUTOINCREMENT", State.SYNTAX)
        return spec

    def _read_clause(self, reader: Reader) -> None:
        if word := reader.accept("NOT NULL", "NULL"):
            self.nullable = word == "NULL"
        elif reader.accept("COLLATE"):
            self.collation = reader.string()
        elif reader.accept("COMMENT"):
            self.comment = reader.string()
        elif reader.accept("DEFAULT"):
            self.default = read_default(reader)
        elif reader.accept("AUTOINCREMENT", "IDENTITY"):
            self.numbering = _read_numbering(reader)
        elif reader.at("WITH TAG (", "TAG ("):
            reader.expect("WITH TAG", "TAG")
            self.tags += reader.parenthesized(lambda: read_tag(reader))
        elif constraint := ConstraintSpec.read(reader, self.name):
            self.constraints.append(constraint)
        elif reader.at("AS", "GENERATED ALWAYS AS ("):
            raise unsupported(f"The virtual column {self.name}")
        else:
            raise reader.refuse(f"The column {self.name}")

    def added_to(self, session: Session, table: Table, edits: list[Edit]) -> Table:
        """The table with this column last, less its constraints. What must commit with it is put in `edits`."""
        check_name_is_free(table, self.name)
        column = self.column(session, table, table.last_column_id + 1)
        if self.numbering:
            column = replace(column, sequence=self._new_counter(session, table, self.numbering, edits))
        return replace(table, columns=(*table.columns, column), last_column_id=column.id)

    def column(self, session: Session, table: Table, column_id: int) -> Column:
        column = Column(
            id=column_id,
            name=self.name.text,
            quoted=self.name.quoted,
            type=self._stored_type(session, table),
            nullable=self.nullable,
            comment=self.comment,
            tags=tag_values(session, self.tags),
        )
        return with_default(session, table, column, self.default) if self.default else column

    def _stored_type(self, session: Session, table: Table) -> SqlType:
        if self.type is None:
            raise invalid(f"Column '{self.name}' needs a data type", State.SYNTAX)
        type_ = storage_type(self.type)
        if type_.kind is Kind.TEXT:
            inherited = type_.collation or str(session.catalog.parameter(table, "DEFAULT_DDL_COLLATION"))
            collation = inherited if self.collation is None else self.collation
            collation_named(collation)
            return replace(type_, collation=collation)
        if self.collation:
            raise invalid(f"Column '{self.name}' is not text, so it cannot have a collation", State.TYPE_MISMATCH)
        return type_

    def _new_counter(self, session: Session, table: Table, numbering: Numbering, edits: list[Edit]) -> int:
        if self.type is None or self.type.kind not in NUMERIC_KINDS:
            raise invalid(f"AUTOINCREMENT needs a numeric column, and '{self.name}' is not one", State.TYPE_MISMATCH)
        catalog, now = session.catalog, session.engine.clock.now()
        counter = Identity(
            id=catalog.new_id(), parent=table.id, name=self.name.text, created_on=now, **numbering.fields(session)
        )
        edits.append(catalog.put(counter))
        return counter.id


def read_default(reader: Reader) -> str:
    return reader.source(*_AFTER_DEFAULT)


def with_default(session: Session, table: Table, column: Column, text: str) -> Column:
    """`table` has the columns that the default may read."""
    context, node = Context(session), stored_expression(text)
    if is_nextval(node):
        return replace(column, default=None, sequence=sequence_of(node, context).id)
    if any(
        other.sequence or (other.default and not _is_repeatable(session, table, other.default))
        for other in columns_in(text, table)
    ):
        raise unsupported(f"A DEFAULT that reads a generated column ({text})")
    assign(context, bind_over(session, table, node), column.type, column.name)
    return replace(column, default=text, sequence=None)


def _is_repeatable(session: Session, table: Table, text: str) -> bool:
    return not sql.is_volatile(bind_over(session, table, stored_expression(text)).tree)


def check_name_is_free(table: Table, name: Ident) -> None:
    if any(column.name == name.text for column in table.columns):
        raise SqlError(f"Duplicate column name: column '{name}' already exists", State.DUPLICATE_COLUMN, code=1430)


def _read_numbering(reader: Reader) -> Numbering:
    numbering = Numbering()
    if reader.accept("("):
        numbering = numbering.having("START", reader.integer())
        reader.expect(",")
        numbering = numbering.having("INCREMENT", reader.integer())
        reader.expect(")")
    return numbering.read_more(reader)
