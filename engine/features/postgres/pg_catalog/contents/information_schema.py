"""PostgreSQL's `information_schema`."""

from functools import cache
from typing import Any

from snowpond.engine.base.types import BIGINT, TEMPORAL_KINDS, Kind, SqlType
from snowpond.engine.features.ddl.sequences import Sequence
from snowpond.engine.features.ddl.tables.constraints import CHECK
from snowpond.engine.features.metadata.facts import lengths
from snowpond.engine.features.postgres.pg_catalog.contents import classes
from snowpond.engine.features.postgres.pg_catalog.contents.keys import Key, keys
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, Values, for_each
from snowpond.engine.features.postgres.pg_catalog.contents.routines import result_of
from snowpond.engine.features.postgres.pg_catalog.marks import PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.schema.names import folded, shown
from snowpond.engine.features.postgres.pg_catalog.schema.relations import SCHEMA_OIDS
from snowpond.engine.features.postgres.pg_catalog.schema.types import standing_for
from snowpond.engine.features.routines.routine import Routine
from snowpond.engine.features.time_travel.stream import Stream
from snowpond.engine.model.objects import CatalogObject, Database, Relation, Schema, Table, View

_BINARY_DIGITS = {"int8": 64, "float8": 53}
_TIME_DIGITS = 6


@for_each("schemata", Schema)
def schemata(schema: ObjectEntry[Schema]) -> CatalogRows:
    yield {"catalog_name": schema.database, "schema_name": schema.name, "schema_owner": schema.owner}


@for_each("schemata", Database)
def system_schemata(database: ObjectEntry[Database]) -> CatalogRows:
    return [{"_database": database.target.id, "catalog_name": database.name, "schema_name": s} for s in SCHEMA_OIDS]


@for_each("character_sets", Database)
def character_sets(database: ObjectEntry[Database]) -> CatalogRows:
    yield {
        "_database": database.target.id,
        "character_set_name": "UTF8",
        "character_repertoire": "UCS",
        "form_of_use": "UTF8",
        "default_collate_catalog": database.name,
    }


@for_each("tables", Relation)
def tables(relation: ObjectEntry[Relation]) -> CatalogRows:
    target = relation.target
    kind = "MATERIALIZED VIEW" if classes.kind_of(target) == "m" else "VIEW"
    if isinstance(target, Table):
        kind = "LOCAL TEMPORARY" if target.session_id else "BASE TABLE"
    yield {**_named(relation), "table_type": kind, "is_insertable_into": _yes(type(target) is Table), "is_typed": "NO"}


@for_each("views", View, Stream)
def views(view: ObjectEntry[View | Stream]) -> CatalogRows:
    abilities = ("updatable", "insertable_into", "trigger_updatable", "trigger_deletable", "trigger_insertable_into")
    fixed = {f"is_{ability}": "NO" for ability in abilities}
    yield {**_named(view), **fixed, "view_definition": classes.definition_of(view), "check_option": "NONE"}


@for_each("columns", Relation)
def columns(relation: ObjectEntry[Relation]) -> CatalogRows:
    shared = {
        **_named(relation),
        **dict.fromkeys(("is_self_referencing", "identity_cycle"), "NO"),
        "udt_catalog": relation.database,
        "is_generated": "NEVER",
        "is_updatable": _yes(type(relation.target) is Table),
    }
    for position, column in enumerate(classes.columns_of(relation), 1):
        counter = classes.identity_of(relation, column)
        numbering = counter and {
            "identity_generation": "BY DEFAULT",
            "identity_start": str(counter.start),
            "identity_increment": str(counter.increment),
        }
        yield {
            **shared,
            **_typed(column.type),
            **(numbering or {}),
            "column_name": shown(column),
            "ordinal_position": position,
            "dtd_identifier": str(position),
            "column_default": classes.default_of(relation, column),
            "is_nullable": _yes(column.nullable),
            "is_identity": _yes(counter),
        }


@for_each("table_constraints", Table)
def table_constraints(table: ObjectEntry[Table]) -> CatalogRows:
    for key in keys(table):
        traits = {"is_deferrable": "NO", "initially_deferred": "NO", "enforced": _yes(key.constraint.kind == CHECK)}
        yield {**_constraint(key), **_named(table), **traits, "constraint_type": key.constraint.kind}


@for_each("check_constraints", Table)
def check_constraints(table: ObjectEntry[Table]) -> CatalogRows:
    checks = (key for key in keys(table) if key.constraint.kind == CHECK)
    return ({**_constraint(key), "check_clause": key.constraint.condition} for key in checks)


@for_each("key_column_usage", Table)
def key_columns(table: ObjectEntry[Table]) -> CatalogRows:
    for key in keys(table):
        unique = key.referenced_key
        places = [list(unique.columns).index(each) + 1 for each in key.referenced_columns] if unique else []
        for index, column in enumerate(() if key.constraint.kind == CHECK else key.columns.values()):
            yield {
                **_constraint(key),
                **_named(table),
                "column_name": shown(column),
                "ordinal_position": index + 1,
                "position_in_unique_constraint": places[index] if places else None,
            }


@for_each("constraint_column_usage", Table)
def constraint_columns(table: ObjectEntry[Table]) -> CatalogRows:
    for key in keys(table):
        for column in (key.referenced_columns or key.columns).values():
            yield {**_constraint(key), **_named(key.referenced or table), "column_name": shown(column)}


@for_each("referential_constraints", Table)
def referential_constraints(table: ObjectEntry[Table]) -> CatalogRows:
    for key in keys(table):
        if key.referenced:
            unique = _constraint(key.referenced_key, "unique_constraint") if key.referenced_key else {}
            rules = {"update_rule": key.action("ON UPDATE"), "delete_rule": key.action("ON DELETE")}
            yield {**_constraint(key), **unique, **rules, "match_option": "NONE"}


@for_each("table_privileges", Relation)
@for_each("role_table_grants", Relation)
def grants(relation: ObjectEntry[Relation]) -> CatalogRows:
    for grant in relation.target.grants:
        if grantee := relation.other(CatalogObject, grant.grantee):
            yield {
                **_named(relation),
                "grantor": folded(grant.granted_by),
                "grantee": grantee.name,
                "privilege_type": grant.privilege,
                "is_grantable": _yes(grant.grant_option),
                "with_hierarchy": _yes(grant.privilege == "SELECT"),
            }


@for_each("sequences", Sequence)
def sequences(sequence: ObjectEntry[Sequence]) -> CatalogRows:
    yield {
        **_named(sequence, "sequence"),
        **_typed(BIGINT),
        "start_value": str(sequence.target.start),
        "increment": str(sequence.target.increment),
        "minimum_value": str(classes.LEAST_VALUE),
        "maximum_value": str(classes.GREATEST_VALUE),
        "cycle_option": "NO",
    }


@for_each("routines", Routine)
def routines(entry: ObjectEntry[Routine]) -> CatalogRows:
    routine = entry.target
    yield {
        **_named(entry, "routine"),
        **_named(entry, "specific", f"{entry.name}_{entry.oid}"),
        "routine_type": routine.KIND,
        "data_type": result_of(routine).spelling,
        "type_udt_name": result_of(routine).name,
        "routine_body": "SQL" if routine.language == "SQL" else "EXTERNAL",
        "routine_definition": routine.body,
        "external_language": routine.language,
        "is_deterministic": _yes(routine.volatility == "IMMUTABLE"),
        "is_null_call": _yes(routine.strict),
    }


def _yes(truth: object) -> str:
    return "YES" if truth else "NO"


def _named(entry: ObjectEntry[Any], prefix: str = "table", name: str | None = None) -> Values:
    return {f"{prefix}_catalog": entry.database, f"{prefix}_schema": entry.schema, f"{prefix}_name": name or entry.name}


def _constraint(key: Key, prefix: str = "constraint") -> Values:
    return _named(key.table, prefix, key.name)


@cache
def _typed(type_: SqlType) -> Values:
    standing = standing_for(type_)
    values: dict[str, object] = {"data_type": standing.spelling, "udt_schema": PG_CATALOG, "udt_name": standing.name}
    if standing.name == "varchar":
        values["character_maximum_length"], values["character_octet_length"] = lengths(type_)
    elif standing.name == "numeric":
        values.update(numeric_precision=type_.precision, numeric_precision_radix=10, numeric_scale=type_.scale)
    elif digits := _BINARY_DIGITS.get(standing.name):
        values.update(numeric_precision=digits, numeric_precision_radix=2, numeric_scale=0 if type_.integer else None)
    elif type_.kind in TEMPORAL_KINDS:
        values["datetime_precision"] = 0 if type_.kind is Kind.DATE else min(type_.precision, _TIME_DIGITS)
    return values
