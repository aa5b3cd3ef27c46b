"""`information_schema` in the postgres style: PostgreSQL's views and columns, and beside them Snowflake's."""

from collections.abc import Iterator
from functools import cache

from snowpond.engine.commands.objects.catalog_views import NAME
from snowpond.engine.compiler.binder.relations import SYSTEM_VIEWS
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, Values
from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA
from snowpond.engine.features.postgres.pg_catalog.schema.names import folded
from snowpond.engine.features.postgres.pg_catalog.schema.relations import CatalogRelation, all_relations
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type, standing_for
from snowpond.engine.runtime.session import Session

_IDENTIFYING = ("schema_name", "table_schema", "table_name", "column_name", "sequence_schema", "sequence_name")
_IDENTIFYING_KEYS = ("constraint_schema", "constraint_name", "grantee", "privilege_type")


@cache
def snowflake_columns(relation: CatalogRelation) -> dict[str, PgType]:
    """Those that Snowflake's view of the same name has besides."""
    outputs, _ = SYSTEM_VIEWS.get((relation.schema.upper(), relation.name.upper()), ((), None))
    types = {each.name.lower(): pg_type("name") if each.type == NAME else standing_for(each.type) for each in outputs}
    return {name: type_ for name, type_ in types.items() if name not in relation.columns}


def find_relation(schema: str, name: str) -> CatalogRelation | None:
    relation = all_relations().get(name)
    return relation if relation and relation.schema == schema else None


def snowflake_rows(session: Session, database: str, name: str) -> Iterator[Values]:
    """The rows of Snowflake's view, with names as PostgreSQL shows them."""
    outputs, rows = SYSTEM_VIEWS[INFORMATION_SCHEMA.upper(), name.upper()]
    for row in rows(session, database):
        yield {
            result_column.name.lower(): folded(value) if value and result_column.type == NAME else value
            for result_column, value in zip(outputs, row, strict=True)
        }


def widened(session: Session, database: str, relation: CatalogRelation, rows: CatalogRows) -> CatalogRows:
    """`rows`, each with what Snowflake's view says of the same thing."""
    shared = [name for name in (*_IDENTIFYING, *_IDENTIFYING_KEYS) if name in relation.columns]

    def identity(row: Values) -> tuple[str, ...]:
        return tuple(str(row.get(name)).lower() for name in shared)

    theirs = {identity(row): row for row in snowflake_rows(session, database, relation.name)}
    return [{**theirs.get(identity(row), {}), **row} for row in rows]
