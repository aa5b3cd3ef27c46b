"""CREATE TABLE."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.queries import bind_query
from snowpond.engine.binder.scope import Scope
from snowpond.engine.catalog.objects import Column, Table
from snowpond.engine.dml.filling import create_table
from snowpond.engine.dml.insert import insertion
from snowpond.engine.dml.writing import storage_type
from snowpond.engine.objects import altering
from snowpond.engine.objects.creating import Header, creates
from snowpond.engine.objects.dropping import droppable
from snowpond.engine.objects.properties import Properties
from snowpond.engine.results import Result
from snowpond.engine.sessions.binds import Binds
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Definition, Statement
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class CreateTable(Definition):
    header: Header
    columns: Sequence[Column]
    properties: Properties
    query: exp.Expr | None

    def run(self, session: Session, binds: Binds) -> Result:
        if self.header.is_satisfied(session, Table):
            return self.header.skipped()
        context = Context(session, binds)
        rows = bind_query(self.query, Scope(context)) if self.query else None
        columns = self.columns or [
            Column(id=index, name=field.name, quoted=field.quoted, type=storage_type(field.type))
            for index, field in enumerate(rows.fields if rows else (), 1)
        ]
        options, version = self.properties.options.copy(), session.engine.store.next_version()
        table = Table(
            **self.header.identity(session, Table),
            columns=tuple(columns),
            last_column_id=len(columns),
            created_version=version,
            tracked_since=version if options.boolean("CHANGE_TRACKING") else None,
            transient="TRANSIENT" in self.header.modifiers,
            **self.properties.common(session, options, "TABLE"),
        )
        first_rows = (lambda new: insertion(context, new, new.columns, rows)) if rows else None
        return create_table(context, self.header, table, first_rows)


@creates("TABLE", allows={"TEMPORARY", "TRANSIENT"})
def parse_create_table(reader: Reader, header: Header) -> Statement:
    columns: list[Column] = []

    def read_column() -> None:
        name, type_ = reader.identifier(), storage_type(reader.data_type())
        nullable = not reader.accept("NOT NULL")
        columns.append(Column(id=len(columns) + 1, name=name.text, quoted=name.quoted, type=type_, nullable=nullable))

    if reader.at("("):
        reader.parenthesized(read_column)
    properties = Properties.read(reader, "CREATE TABLE")
    return CreateTable(header, columns, properties, reader.tree() if reader.accept("AS") else None)


altering.alterable(Table, altering.rename, altering.swap, altering.tags, altering.ChangeOptions.parse)
droppable(Table)
