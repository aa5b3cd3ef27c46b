"""Snowflake stores a materialized view's rows, so it keeps the view apart from the policies of its table."""

from contextlib import suppress

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.model.objects import CatalogObject, Relation, Table, View
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.trees import stored_query


def refuse_protected_input(catalog: Catalog, view: View, table: CatalogObject) -> None:
    assert isinstance(table, Table)
    protection, query = Protection.of(catalog, table), stored_query(view.query)
    if protection.row_access:
        raise invalid(f"A materialized view cannot be created on {table.name}, which has a row access policy.")
    named = {column.name.upper() for column in query.find_all(exp.Column)}
    has_star = any(select.is_star for select in query.find_all(exp.Select))
    if any(has_star or uses[0].tag or name.upper() in named for name, uses in protection.masks.items()):
        raise invalid("Unsupported feature 'CREATE ON MASKING POLICY COLUMN'.")


def refuse_beneath_materialized_view(session: Session, table: Table | View) -> None:
    views = [view for view in session.catalog.all(View) if view.materialized and _reads(session, view, table)]
    if views:
        counted = f"number of mvs={len(views)}, table name={table.name}"
        raise invalid(f"One or more materialized views exist on the table. {counted}.", Condition.DEPENDENT_OBJECTS)


def _reads(session: Session, view: View, table: Table | View) -> bool:
    lookup = Lookup.for_definition(session.catalog, view)
    for node in stored_query(view.query).find_all(exp.Table):
        with suppress(SqlError):
            name = Name(tuple(Ident.of(part) for part in node.parts if isinstance(part, exp.Identifier)))
            if name.parts and lookup.get(Relation, name).id == table.id:
                return True
    return False
