"""CREATE TABLE: with columns, AS a query, LIKE another, or USING TEMPLATE."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.queries import bind_query
from snowpond.engine.binder.relations import table_fields
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Rows
from snowpond.engine.catalog.objects import Table
from snowpond.engine.ddl.tables.columns import ColumnSpec
from snowpond.engine.ddl.tables.constraints import ConstraintSpec, with_constraints
from snowpond.engine.dml.filling import create_table
from snowpond.engine.dml.insert import insertion
from snowpond.engine.errors import State, invalid, unsupported
from snowpond.engine.objects.creating import Header, creates
from snowpond.engine.objects.properties import Properties
from snowpond.engine.results import Result
from snowpond.engine.sessions.binds import Binds
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Definition, Statement
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import stored_expression

TEMPLATE_READERS: list[Callable[[Session, Binds, exp.Expr], Sequence[ColumnSpec]]] = []
"""Gives the columns that the query of USING TEMPLATE describes."""


@dataclass
class TableSpec:
    """What CREATE TABLE says between the name and the source."""

    properties: Properties
    columns: list[ColumnSpec] = field(default_factory=list)
    constraints: list[ConstraintSpec] = field(default_factory=list)
    cluster_by: str | None = None
    file_format: str | None = None

    def read_more(self, reader: Reader) -> None:
        while True:
            if reader.at("(") and not self.columns:
                reader.parenthesized(lambda: self._read_element(reader))
            elif reader.accept("CLUSTER BY"):
                self.cluster_by = read_clustering(reader)
            elif reader.accept("STAGE_FILE_FORMAT ="):
                self.file_format = read_file_format(reader)
            elif not self.properties.read_one(reader):
                return

    def _read_element(self, reader: Reader) -> None:
        if constraint := ConstraintSpec.read(reader):
            self.constraints.append(constraint)
        else:
            self.columns.append(column := ColumnSpec.read(reader))
            self.constraints += column.constraints

    def empty_table(self, session: Session, header: Header) -> Table:
        """The table, before it has columns."""
        options, version = self.properties.options.copy(), session.engine.store.next_version()
        holder = session.lookup.parent(Table, header.name)
        table = Table(
            **header.identity(session, Table),
            columns=(),
            created_version=version,
            tracked_since=version if options.boolean("CHANGE_TRACKING") else None,
            schema_evolution=bool(options.boolean("ENABLE_SCHEMA_EVOLUTION")),
            transient="TRANSIENT" in header.modifiers or getattr(holder, "transient", False),
            cluster_by=self.cluster_by,
            file_format=self.file_format,
            **self.properties.common(session, options, "TABLE"),
        )
        return header.succeeding(session, table, self.properties)

    def table(self, session: Session, header: Header, columns: Sequence[ColumnSpec], edits: list[Edit]) -> Table:
        table = self.empty_table(session, header)
        for column in columns:
            table = column.added_to(session, table, edits)
        check_clustering(session, table)
        return with_constraints(session, table, self.constraints)


@dataclass(frozen=True)
class CreateTable(Definition):
    header: Header
    spec: TableSpec
    query: exp.Expr | None = None
    template: exp.Expr | None = None

    def run(self, session: Session, binds: Binds) -> Result:
        if self.header.is_satisfied(session, Table):
            return self.header.skipped()
        context = Context(session, binds)
        rows = bind_query(self.query, Scope(context)) if self.query else None
        edits: list[Edit] = []
        table = self.spec.table(session, self.header, self._columns(session, binds, rows), edits)
        first_rows = (lambda new: insertion(context, new, new.columns, rows)) if rows else None
        return create_table(context, self.header, table, first_rows, edits)

    def _columns(self, session: Session, binds: Binds, rows: Rows | None) -> Sequence[ColumnSpec]:
        if self.template:
            if not TEMPLATE_READERS:
                raise unsupported("CREATE TABLE ... USING TEMPLATE")
            return TEMPLATE_READERS[0](session, binds, self.template)
        if rows is None:
            return self.spec.columns
        return columns_for(rows, self.spec.columns)


def columns_for(rows: Rows, declared: Sequence[ColumnSpec]) -> list[ColumnSpec]:
    """The columns that hold a query's rows: those declared, with the query's types where they give none."""
    declared = declared or [ColumnSpec(Ident(each.name, each.quoted)) for each in rows.fields]
    if len(declared) != len(rows.fields):
        message = f"Invalid column definition list: {len(declared)} columns for a query that has {len(rows.fields)}"
        raise invalid(message, State.SYNTAX)
    return [replace(spec, type=spec.type or each.type) for spec, each in zip(declared, rows.fields, strict=True)]


@creates("TABLE", allows={"TEMPORARY", "TRANSIENT"})
def parse_create_table(reader: Reader, header: Header) -> Statement:
    spec = TableSpec(Properties(Options("CREATE TABLE", {})))
    spec.read_more(reader)
    if reader.accept("AS"):
        return CreateTable(header, spec, query=reader.tree())
    if not spec.columns and reader.accept("USING TEMPLATE"):
        template = reader.tree("COPY GRANTS", "ENABLE_SCHEMA_EVOLUTION", "COMMENT =")
        spec.read_more(reader)
        return CreateTable(header, spec, template=template)
    if not reader.done:
        raise reader.refuse("CREATE TABLE")
    if not spec.columns:
        raise reader.unexpected("a list of columns")
    return CreateTable(header, spec)


def read_clustering(reader: Reader) -> str:
    """What follows CLUSTER BY, as SHOW TABLES writes it."""
    reader.accept("LINEAR")
    return f"LINEAR({', '.join(reader.parenthesized(lambda: reader.source(',')))})"


def read_file_format(reader: Reader) -> str:
    """The options in the parentheses of STAGE_FILE_FORMAT."""
    if not reader.accept("("):
        return f"FORMAT_NAME = {Name.parse(reader.string()) if reader.at_string() else reader.name()}"
    text = reader.source()
    reader.expect(")")
    return text


def table_scope(context: Context, table: Table) -> Scope:
    """A scope that sees the table's columns."""
    scope = Scope(context)
    scope.add(Rows(layout.present(table.id), table_fields(table)), (table.name,))
    return scope


def check_clustering(session: Session, table: Table) -> None:
    if table.cluster_by:
        scope = table_scope(Context(session), table)
        for key in stored_expression(table.cluster_by).expressions:
            bind(key, scope)
