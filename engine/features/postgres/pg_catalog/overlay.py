"""The same relations for Snowflake's SQL, so that they can be joined to tables, copied, or read with its functions."""

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.commands.objects.catalog_views import NAME
from snowpond.engine.compiler.binder.relations import SYSTEM_VIEWS
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.postgres.pg_catalog import results
from snowpond.engine.features.postgres.pg_catalog.contents.both_systems import find_relation, snowflake_rows
from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA, PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.translation.plans import whole_relation
from snowpond.engine.model.objects import Database, Relation
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.syntax.names import Ident, Name


def read_catalog(name: Name, context: Context) -> BoundRelation | None:
    *qualifiers, last = (part.text.lower() for part in name.parts)
    schema = qualifiers[-1] if qualifiers else PG_CATALOG
    if schema == INFORMATION_SCHEMA:
        if context.environment.dialect is Dialect.SNOWFLAKE or context.definitions:  # a view means the same to everyone
            return None
    elif not (schema == PG_CATALOG and last.startswith("pg_")) or context.lookup.find(Relation, name):
        return None
    database = context.lookup.get(
        Database, Name(name.parts[:-2] or (Ident(context.lookup.database or "SNOWFLAKE"),))
    ).name
    if relation := find_relation(schema, last):
        if schema == PG_CATALOG:
            context.allow_postgres("a query on PostgreSQL's catalogs")
        plan = whole_relation(relation, database)
        outputs = [
            ResultColumn(f.name.upper(), NAME if f.type.name == "name" else results.engine_type(f.type))
            for f in plan.fields
        ]
        return context.computed_rows(outputs, lambda session, binds: results.rows(plan, session, binds))
    if view := SYSTEM_VIEWS.get((schema.upper(), last.upper())):
        return context.computed_rows(
            view[0], lambda session, binds: (tuple(row.values()) for row in snowflake_rows(session, database, last))
        )
    return None
