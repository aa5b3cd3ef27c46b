"""INSERT, INSERT OVERWRITE and TRUNCATE."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.queries import bind_query
from snowpond.engine.binder.relations import read_table
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.set_operations import value_rows, values_of
from snowpond.engine.binder.typed import Rows, Typed
from snowpond.engine.catalog.objects import Column, Relation, Table
from snowpond.engine.conversions.rules import assign, common_type
from snowpond.engine.dml.writing import (
    Modification,
    SingleDelta,
    bind_new_value,
    columns_named,
    new_row,
    plan_delta,
    slotted,
    writable_table,
    write,
)
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.results import Result
from snowpond.engine.sessions.binds import Binds
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Statement, statement
from snowpond.engine.storage.deltas import Counts, Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import only
from snowpond.engine.types import Kind

ON_TRUNCATE: list[Callable[[Session, Table], Iterable[Edit]]] = []
"""Each gives the edits that go with emptying a table."""


@dataclass(frozen=True)
class Insert(SingleDelta):
    table: Name
    columns: Sequence[Ident]
    source: exp.Expr
    overwrite: bool

    def delta(self, context: Context) -> Delta:
        table = writable_table(context, self.table)
        columns = columns_named(context, table, self.columns) or table.visible_columns
        if isinstance(self.source, exp.Values):
            rows = _bind_values(self.source, columns, Scope(context))
        else:
            rows = bind_query(self.source, Scope(context))
        added = insertion(context, table, columns, rows)
        return replacing_all(context, table, added.rows) if self.overwrite else added

    def answer(self, counts: Counts) -> Result:
        return Result.counts("INSERT", {"number of rows inserted": counts.inserted}, counts.inserted)


@dataclass(frozen=True)
class Truncate(Modification):
    table: Name
    if_exists: bool

    def run(self, session: Session, binds: Binds) -> Result:
        context = Context(session)
        if not self.if_exists or session.lookup.find(Relation, self.table):
            table = writable_table(context, self.table)
            edits = [edit for consequence in ON_TRUNCATE for edit in consequence(session, table)]
            write(session, plan_delta(context, replacing_all(context, table)), also=edits)
        return Result.status("TRUNCATE TABLE")


def insertion(context: Context, table: Table, columns: Sequence[Column], rows: Rows) -> Delta:
    """The delta that puts `rows` into these columns of the table."""
    check_count(columns, len(rows.fields))
    alias = context.unique("s")
    values = {column.id: field.read(alias) for column, field in zip(columns, rows.fields, strict=True)}
    query = sql.select(slotted(table, new_row(context, table, values)), sql.aliased(rows.tree, alias))
    return Delta(table, query, only_inserts=True)


def replacing_all(context: Context, table: Table, added: sql.Tree | None = None) -> Delta:
    """The delta that deletes every row, and then adds the rows of an insertion."""
    nothing = slotted(table, [sql.cast(exp.Null(), column.type) for column in table.columns])
    existing = sql.aliased(read_table(table, context).tree, "existing")
    rows = sql.template("SELECT _row, FALSE AS _keep, FALSE AS _repeated, $1 FROM $2", nothing, existing)
    if added:
        rows = sql.union_all(rows, sql.template("SELECT NULL, TRUE, FALSE, * FROM $1", sql.aliased(added, "added")))
    return Delta(table, rows)


def check_count(columns: Sequence[Column], count: int) -> None:
    if count != len(columns):
        raise invalid(
            f"Insert value list does not match column list: expecting {len(columns)} but got {count}", State.SYNTAX
        )


def read_column_list(reader: Reader) -> list[Ident]:
    """`(a, b)`, if that is next and not a query in parentheses."""
    is_list = reader.at("(") and not reader.at("( SELECT", "( WITH", "( (", "( VALUES")
    return reader.parenthesized(reader.identifier) if is_list else []


@statement("INSERT INTO", "INSERT OVERWRITE INTO")
def parse_insert(reader: Reader) -> Statement:
    table, columns = reader.name(), read_column_list(reader)
    source = reader.tree("ON CONFLICT", "RETURNING")
    if not reader.done:
        raise reader.refuse("INSERT")
    return Insert(table, columns, source, overwrite=reader.words[1] == "OVERWRITE")


@statement("TRUNCATE")
def parse_truncate(reader: Reader) -> Statement:
    reader.accept("TABLE")
    if_exists = bool(reader.accept("IF EXISTS"))
    return Truncate(reader.name(), if_exists)


def _bind_values(node: exp.Values, columns: Sequence[Column], scope: Scope) -> Rows:
    only(node, "expressions")
    rows = value_rows(node)
    check_count(columns, len(rows[0]))
    cells = [[bind_new_value(row[index], column, scope) for row in rows] for index, column in enumerate(columns)]
    return values_of(
        [_of_one_type(each, column, scope.context) for each, column in zip(cells, columns, strict=True)], scope
    )


def _of_one_type(cells: list[Typed], column: Column, context: Context) -> list[Typed]:
    """Literals of one kind are left as they are, to be converted as a column: that is far quicker than one by one."""
    kinds = {cell.kind for cell in cells} - {Kind.NULL}
    if len(kinds) <= 1 and all(cell.is_literal and cell.bind is None for cell in cells):
        type_ = common_type(cell.type for cell in cells)
        return [Typed(cell.tree, type_) for cell in cells]
    fits = all(cell.type.narrow or cell.kind is Kind.NULL for cell in cells)
    target = column.type.unbounded() if column.type.narrow and not fits else column.type
    return [assign(context, cell, target, column.name) for cell in cells]
