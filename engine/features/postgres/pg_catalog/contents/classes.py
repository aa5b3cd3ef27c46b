"""Tables, views and sequences, and their columns. A dynamic table is listed as a table, and a stream as a view."""

from collections.abc import Sequence
from typing import Any

from snowpond.engine.features.ddl import sequences
from snowpond.engine.features.ddl.tables.constraints import CHECK, FOREIGN_KEY, PRIMARY_KEY, UNIQUE
from snowpond.engine.features.postgres.pg_catalog.contents.built_in import attribute_row, class_row
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, for_each
from snowpond.engine.features.postgres.pg_catalog.schema.names import shown
from snowpond.engine.features.postgres.pg_catalog.schema.relations import all_relations
from snowpond.engine.features.postgres.pg_catalog.schema.types import pg_type, standing_for
from snowpond.engine.features.postgres.values.types import modifier_of
from snowpond.engine.features.routines.routine import Routine
from snowpond.engine.features.streams.records import METADATA
from snowpond.engine.features.time_travel.stream import Stream
from snowpond.engine.model.objects import CatalogObject, Column, Relation, Schema, Table, View
from snowpond.engine.model.results import ResultColumn

INDEXED = (PRIMARY_KEY, UNIQUE)
"""Clients find these keys through their indexes."""
LEAST_VALUE, GREATEST_VALUE = -(2**63), 2**63 - 1


def columns_of(entry: ObjectEntry[Any]) -> Sequence[Column]:
    if isinstance(entry.target, Table | View):
        return entry.target.visible_columns
    source = entry.other(Relation, entry.target.source) if isinstance(entry.target, Stream) else None
    if source is None:
        return ()
    own: list[Column | ResultColumn] = [*columns_of(source), *METADATA]
    return [Column(id=0, name=each.name, type=each.type, quoted=each.quoted) for each in own]


def kind_of(target: CatalogObject) -> str:
    """`relkind`."""
    if isinstance(target, View) and target.materialized:
        return "m"
    return "r" if isinstance(target, Table) else "v" if isinstance(target, Relation) else "S"


def definition_of(entry: ObjectEntry[Any]) -> str | None:
    if isinstance(entry.target, View):
        return entry.target.query
    source = entry.other(Relation, entry.target.source) if isinstance(entry.target, Stream) else None
    return f"STREAM ON {source.target.KIND} {source.qualified}" if source else None


def default_of(entry: ObjectEntry[Any], column: Column) -> str | None:
    sequence = entry.other(sequences.Sequence, column.sequence)
    return f"{sequence.qualified}.NEXTVAL" if sequence else column.default


def identity_of(entry: ObjectEntry[Any], column: Column) -> sequences.Identity | None:
    counter = entry.other(sequences.Identity, column.sequence)
    return counter.target if counter else None


@for_each("pg_class", Relation, sequences.Sequence)
def classes(entry: ObjectEntry[Relation | sequences.Sequence]) -> CatalogRows:
    keys = _key_kinds(entry.target)
    yield {
        **class_row(entry.oid, entry.schema, entry.name, kind_of(entry.target)),
        "relnamespace": entry.schema_oid,
        "relowner": entry.owner_oid,
        "relpersistence": "t" if entry.target.session_id else "p",
        "relnatts": len(columns_of(entry)),
        "relchecks": keys.count(CHECK),
        "relhasindex": _has_index(entry),
        "relhastriggers": FOREIGN_KEY in keys or any(kind in INDEXED for kind in keys),  # or psql shows no foreign key
        "_definition": definition_of(entry),
    }


@for_each("pg_attribute", Relation)
def attributes(relation: ObjectEntry[Relation]) -> CatalogRows:
    for position, column in enumerate(columns_of(relation), 1):
        row = attribute_row(relation.oid, position, shown(column), standing_for(column.type))
        row.update(atttypmod=modifier_of(column.type), attnotnull=not column.nullable)
        if column.default or column.sequence:
            row.update(atthasdef=bool(default_of(relation, column)))
            row.update(attidentity="d" if identity_of(relation, column) else "")
        yield row


@for_each("pg_attrdef", Table)
def defaults(table: ObjectEntry[Table]) -> CatalogRows:
    for position, column in enumerate(columns_of(table), 1):
        if default := default_of(table, column):
            yield {"oid": table.part("default", column.id), "adrelid": table.oid, "adnum": position, "adbin": default}


@for_each("pg_description", Relation, sequences.Sequence, Schema, Routine)
def comments(entry: ObjectEntry[CatalogObject]) -> CatalogRows:
    target = entry.target
    catalog = "pg_namespace" if isinstance(target, Schema) else "pg_proc" if isinstance(target, Routine) else "pg_class"
    about = {"objoid": entry.oid, "classoid": all_relations()[catalog].oid}
    for position, comment in enumerate([target.comment, *(column.comment for column in columns_of(entry))]):
        if comment:
            yield {**about, "objsubid": position, "description": comment}


@for_each("pg_tables", Table)
def tables(table: ObjectEntry[Table]) -> CatalogRows:
    yield {
        **dict.fromkeys(("hasrules", "hastriggers", "rowsecurity"), False),
        "schemaname": table.schema,
        "tablename": table.name,
        "tableowner": table.owner,
        "hasindexes": _has_index(table),
    }


@for_each("pg_stat_user_tables", Table)
def statistics(table: ObjectEntry[Table]) -> CatalogRows:
    """No figure is tracked."""
    yield {"relid": table.oid, "schemaname": table.schema, "relname": table.name}


@for_each("pg_views", View, Stream)
def views(view: ObjectEntry[View | Stream]) -> CatalogRows:
    if kind_of(view.target) == "v":
        definition = definition_of(view)
        yield {"schemaname": view.schema, "viewname": view.name, "viewowner": view.owner, "definition": definition}


@for_each("pg_matviews", View)
def materialized_views(view: ObjectEntry[View]) -> CatalogRows:
    if view.target.materialized:
        names = {"schemaname": view.schema, "matviewname": view.name, "matviewowner": view.owner}
        yield {**names, "hasindexes": _has_index(view), "ispopulated": True, "definition": view.target.query}


@for_each("pg_sequence", sequences.Sequence)
def sequence_options(sequence: ObjectEntry[sequences.Sequence]) -> CatalogRows:
    yield {
        "seqrelid": sequence.oid,
        "seqtypid": pg_type("int8").oid,
        "seqstart": sequence.target.start,
        "seqincrement": sequence.target.increment,
        "seqmin": LEAST_VALUE,
        "seqmax": GREATEST_VALUE,
        "seqcache": 1,
    }


@for_each("pg_sequences", sequences.Sequence)
def named_sequences(sequence: ObjectEntry[sequences.Sequence]) -> CatalogRows:
    yield {
        "schemaname": sequence.schema,
        "sequencename": sequence.name,
        "sequenceowner": sequence.owner,
        "data_type": pg_type("int8").oid,
        "start_value": sequence.target.start,
        "increment_by": sequence.target.increment,
        "min_value": LEAST_VALUE,
        "max_value": GREATEST_VALUE,
        "cycle": False,
        "cache_size": 1,
    }


def _has_index(relation: ObjectEntry[Any]) -> bool:
    return bool(relation.indexes) or any(kind in INDEXED for kind in _key_kinds(relation.target))


def _key_kinds(target: CatalogObject) -> list[str]:
    return [key.kind for key in target.constraints] if isinstance(target, Table) else []
