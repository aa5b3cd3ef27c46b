"""A whole query, with the relations that it reads and the facts about the session that it needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from sqlglot import exp

from snowpond.engine.base.errors import unsupported
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.contents.both_systems import snowflake_columns, widened
from snowpond.engine.features.postgres.pg_catalog.contents.privileges import lacking_privileges
from snowpond.engine.features.postgres.pg_catalog.contents.registry import LIVE, oid_of
from snowpond.engine.features.postgres.pg_catalog.mirror import (
    DEFINITIONS,
    Mirror,
    as_json,
    is_stored,
    rows_from_json,
    stored_table,
)
from snowpond.engine.features.postgres.pg_catalog.schema.names import folded, keywords, shown
from snowpond.engine.features.postgres.pg_catalog.schema.relations import CatalogRelation, all_relations
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.features.postgres.pg_catalog.translation.casts import cast
from snowpond.engine.features.postgres.pg_catalog.translation.queries import opened, translate_query
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Field, FromItem, Query, Scope, Translation
from snowpond.engine.features.postgres.statements.settings import version
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Database, Schema
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.plans import Provider
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name

_VISIBLE_ROWS = """SELECT *, rowid AS _place FROM $1 WHERE coalesce(_database = $2, _database IS NULL)
    AND coalesce(_session = $process_id, true)
    AND NOT coalesce(list_contains(CAST($hidden_objects AS BIGINT[]), _object), false)"""
_UNLESS_SECRET = "CASE WHEN list_contains(CAST($secret_objects AS BIGINT[]), _object) THEN NULL ELSE $1 END"


@dataclass(frozen=True)
class CatalogPlan:
    statement: str
    fields: Sequence[Field]
    providers: Mapping[str, Provider]
    stored: Sequence[CatalogRelation]
    inferred: Mapping[int, PgType]

    def rows(self, session: Session, binds: Binds) -> list[Row]:
        """A `regclass` or the like comes as its OID and its name."""
        session.engine.service(Mirror).refresh(session, self.stored)
        arguments = {key: provide(session, binds) for key, provide in self.providers.items()}
        with session.cursor() as cursor:
            return cursor.run(self.statement, arguments)


def plan(node: exp.Expr, binds: Binds) -> CatalogPlan:
    translation = Translation(binds)
    query = _with_names(translate_query(node, Scope(translation)), Scope(translation))
    read_by_functions = {table.name for table in query.tree.find_all(exp.Table)} & all_relations().keys()
    sources = translation.sources | {name: FromItem(all_relations()[name]) for name in sorted(read_by_functions)}
    definitions = [
        exp.CTE(this=_rows(source, translation), alias=exp.TableAlias(this=sql.name(label)), materialized=False)
        for label, source in sources.items()
    ]
    tree = sql.with_common_tables(query.tree, definitions)
    providers = {each.name: (_FACTS | translation.providers)[each.name] for each in tree.find_all(exp.Placeholder)}
    stored = [source.relation for source in sources.values() if is_stored(source.relation) and not _is_wide(source)]
    return CatalogPlan(sql.render(tree), query.fields, providers, stored, translation.inferred)


@lru_cache(64)
def whole_relation(relation: CatalogRelation, database: str) -> CatalogPlan:
    table = exp.table_(relation.name, relation.schema, exp.to_identifier(database, quoted=True))
    return plan(sql.select([exp.Star()], table), Binds())


def _with_names(query: Query, scope: Scope) -> Query:
    for field in query.fields:
        if field.type.name in ("record", "interval") and not field.type.element:
            raise unsupported(f"A result of type {field.type.spelling} from PostgreSQL's catalogs")
        if field.type.element and field.type.element.is_reference:
            raise unsupported(f"A result of type {field.type.spelling}")
    if not any(field.type.is_reference for field in query.fields):
        return query
    numbered = sql.template("SELECT *, row_number() OVER () AS place FROM $1", exp.Subquery(this=query.tree))
    rows = opened(Query(numbered, query.fields), scope)
    items = [
        sql.call("row", term.tree, cast(term, pg_type("text"), scope).tree) if term.type.is_reference else term.tree
        for term in scope.star(None)
    ]
    return Query(sql.select(items, rows, order=exp.Order(expressions=[sql.column("place")])), query.fields)


def _is_wide(source: FromItem) -> bool:
    """Snowflake's columns, such as ROW_COUNT, change without DDL. So they are worked out for each query."""
    return not source.slots_read.isdisjoint(snowflake_columns(source.relation))


def _rows(source: FromItem, translation: Translation) -> sql.Tree:
    relation = source.relation

    def database_id(session: Session, binds: Binds) -> int | None:
        database = _database(session, source.database)
        return database.id if database else None

    def wide_rows(session: Session, binds: Binds) -> str:
        if not (database := _database(session, source.database)):
            return as_json(())
        rows = session.engine.service(Mirror).rows(session, relation, database.id)
        return as_json(widened(session, database.name, relation, rows))

    def live_rows(session: Session, binds: Binds) -> str:
        return as_json(LIVE[relation.name](session) if relation.name in LIVE else ())

    if is_stored(relation) and not _is_wide(source):
        visible = sql.template(_VISIBLE_ROWS, stored_table(relation), translation.parameter(database_id))
        for name in DEFINITIONS & {*relation.columns, *relation.workings}:
            visible.expressions[0].append("replace", sql.alias(sql.template(_UNLESS_SECRET, sql.column(name)), name))
        return visible
    text = translation.parameter(wide_rows if _is_wide(source) else live_rows)
    rows = rows_from_json(text, {**relation.columns, **snowflake_columns(relation)})
    return sql.template("SELECT *, row_number() OVER () AS _place FROM $1", exp.Subquery(this=rows))


def _database(session: Session, name: Ident | None = None) -> Database | None:
    if name:
        return session.lookup.get(Database, Name((name,)))
    return (
        session.lookup.find(Database, Name.exactly(session.namespace.database)) if session.namespace.database else None
    )


def _schema(session: Session) -> Schema | None:
    return session.lookup.find(Schema, Name.exactly(session.namespace.schema)) if session.namespace.schema else None


_FACTS: dict[str, Provider] = {
    "database_name": lambda session, _: shown(database) if (database := _database(session)) else None,
    "hidden_objects": lambda session, _: session.engine.service(Mirror).hidden_from(session),
    "secret_objects": lambda session, _: session.engine.service(Mirror).secret_from(session),
    "keywords": lambda session, _: list(keywords()),
    "keyword_categories": lambda session, _: list(keywords().values()),
    "lacking_privileges": lambda session, _: lacking_privileges(session.rights, session.engine.service(Mirror).oids),
    "now": lambda session, _: session.running.started,
    "process_id": lambda session, _: session.id,
    "role_name": lambda session, _: folded(session.principal.role),
    "schema_name": lambda session, _: shown(schema) if (schema := _schema(session)) else None,
    "schema_oid": lambda session, _: oid_of(schema) if (schema := _schema(session)) else 0,
    "server_version": lambda session, _: version(session),
    "user_name": lambda session, _: folded(session.principal.user),
}
