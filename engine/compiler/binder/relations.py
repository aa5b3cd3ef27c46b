"""The rows of each kind of relation, for `scan`.

A kind of relation registers with `read_relation`, and a built-in view with `system_view`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, TypeVar

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.catalog.lookup import does_not_exist
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundRelation, Field
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.table_scans import table_scan
from snowpond.engine.model.grantable import account_usage_privileges
from snowpond.engine.model.identity import SERVER
from snowpond.engine.model.objects import INFORMATION_SCHEMA, Database, Relation, Table, View
from snowpond.engine.model.results import ResultColumn, Row
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.trees import stored_query

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session

_ACCOUNT_USAGE = ("SNOWFLAKE", "ACCOUNT_USAGE")
ViewRows = TypeVar("ViewRows", bound="Callable[[Session, str], Iterable[Row]]")
SYSTEM_VIEWS: dict[tuple[str, ...], tuple[Sequence[ResultColumn], Callable[[Session, str], Iterable[Row]]]] = {}
BY_TABLE_NAME: dict[tuple[str, ...], Callable[[Session, str, str], Iterable[Row]]] = {}
"""The system views that can give the rows of one TABLE_NAME, in any letter case, without computing the others."""
OVERLAYS: list[Callable[[Name, Context], BoundRelation | None]] = []
"""Each may answer for a name before `SYSTEM_VIEWS` does, as PostgreSQL's catalogs do."""


@singledispatch
def read_relation(relation: Relation, context: Context) -> BoundRelation:
    raise unsupported(f"Reading a {relation.KIND.lower()}")


@singledispatch
def read_item(relation: Relation, context: Context, item: exp.Expr) -> BoundRelation:
    """For a kind that can read less, given the query around its `item` of FROM."""
    return read_relation(relation, context)


@singledispatch
def ensure_rows(table: Table, context: Context) -> None:
    """For a kind of table whose rows are stored only when it is first read."""


@read_relation.register
def read_table(table: Table, context: Context) -> BoundRelation:
    """Its tree also has `layout.ROW`."""
    ensure_rows(table, context)
    return BoundRelation(context.staged_rows(table) or table_scan(table), table_fields(table))


@read_relation.register
def read_view(view: View, context: Context) -> BoundRelation:
    with context.expanding(view):
        try:
            rows = bind_query(stored_query(view.query), Scope(context))
        except SqlError as error:
            error.message = f"Failure during expansion of view '{view.name}': {error.message}"
            raise
    if len(rows.fields) != len(view.columns):
        counts = f"declared {len(view.columns)} column(s), but its query produces {len(rows.fields)}"
        raise invalid(f"View definition for '{context.catalog.qualified(view)}' {counts}", Condition.WRONG_STATE)
    return rows.renamed([(column.name, column.quoted) for column in view.columns])


def table_fields(table: Table) -> list[Field]:
    return [Field(column.name, column.type, column.slot, column.quoted) for column in table.visible_columns]


def system_view(name: str, columns: Sequence[ResultColumn]) -> Callable[[ViewRows], ViewRows]:
    """`name` has three parts, or two if every database has the view. The rows are `f(session, database name)`."""

    def register(rows: ViewRows) -> ViewRows:
        SYSTEM_VIEWS[tuple(name.split("."))] = columns, rows
        return rows

    return register


def is_system_schema(database: str | None, schema: str | None) -> bool:
    return schema == INFORMATION_SCHEMA or (database, schema) == _ACCOUNT_USAGE


def read_system_view(name: Name, context: Context, table_name: str | None = None) -> BoundRelation | None:
    """With `table_name`, the rows of other tables may be left out."""
    if len(name.parts) == 1 and is_system_schema(context.lookup.database, schema := context.lookup.schema):
        is_view = any(key[-2:] == (schema, name.last.text.upper()) for key in SYSTEM_VIEWS)
        name = Name((Ident(schema or ""), name.last)) if is_view else name
    for overlay in OVERLAYS:
        if overlaid := overlay(name, context):
            return overlaid
    if len(name.parts) not in (2, 3):
        return None
    database = name.parts[0] if len(name.parts) == 3 else Ident(context.lookup.database or "SNOWFLAKE")
    path = (database.text.upper(), *(part.text.upper() for part in name.parts[-2:]))
    if path in SYSTEM_VIEWS and path[:2] == _ACCOUNT_USAGE:
        return _read_account_usage(path, context)
    if path in SYSTEM_VIEWS:
        (columns, rows), holder = SYSTEM_VIEWS[path], path[0]
    elif path[1:] in SYSTEM_VIEWS:
        (columns, rows), holder = SYSTEM_VIEWS[path[1:]], context.lookup.get(Database, Name((database,))).name
    elif is_system_schema(path[0], path[1]):
        raise unsupported(f"The view {name}")
    else:
        return None
    if table_name is not None and (rows_of_table := BY_TABLE_NAME.get(path[1:])):
        return context.computed_rows(columns, lambda session, binds: rows_of_table(session, holder, table_name))
    return context.computed_rows(columns, lambda session, binds: rows(session, holder))


def _read_account_usage(path: tuple[str, ...], context: Context) -> BoundRelation:
    """Whoever may read such a view sees the whole account in it."""
    (columns, rows), account = SYSTEM_VIEWS[path], context.catalog.account
    imported, by_role = account_usage_privileges(path[-1])
    if not context.rights.holds(account, by_role):
        context.authorize(account, imported, does_not_exist(View, ".".join(path)))

    context.partial_relations.append(".".join(path))

    def all_rows(session: Session, binds: object) -> list[Row]:
        with session.acting_as(SERVER, session.namespace):
            return list(rows(session, path[0]))

    return context.computed_rows(columns, all_rows)
