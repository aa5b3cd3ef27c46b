"""The indexes that were declared, and the one that PostgreSQL would have for each primary or unique key."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from snowpond.engine.features.ddl.tables.constraints import PRIMARY_KEY
from snowpond.engine.features.postgres.pg_catalog.contents.built_in import METHODS, attribute_row, class_row
from snowpond.engine.features.postgres.pg_catalog.contents.keys import indexed_keys, listed, placed
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, for_each, oid_of
from snowpond.engine.features.postgres.pg_catalog.schema.names import quoted, shown
from snowpond.engine.features.postgres.pg_catalog.schema.types import standing_for
from snowpond.engine.features.postgres.values.types import modifier_of
from snowpond.engine.model.objects import Column, Table, View


class ShownIndex(NamedTuple):
    oid: int
    name: str
    columns: dict[int, Column]
    method: str = "btree"
    is_unique: bool = True
    is_primary: bool = False

    def definition(self, relation: ObjectEntry[Any]) -> str:
        kind = "UNIQUE INDEX" if self.is_unique else "INDEX"
        return f"CREATE {kind} {quoted(self.name)} ON {relation.qualified} USING {self.method} ({listed(self.columns)})"


def indexes_on(relation: ObjectEntry[Any]) -> Iterator[ShownIndex]:
    """As in PostgreSQL, an index goes when any of its columns does."""
    for key in indexed_keys(relation) if isinstance(relation.target, Table) else ():
        yield ShownIndex(key.index_oid, key.name, key.columns, is_primary=key.constraint.kind == PRIMARY_KEY)
    for index in relation.indexes:
        if len(columns := placed(relation, index.columns)) == len(set(index.columns)):
            yield ShownIndex(oid_of(index), shown(index), columns, index.method.lower(), index.unique)


@for_each("pg_index", Table, View)
def indexes(relation: ObjectEntry[Table | View]) -> CatalogRows:
    for index in indexes_on(relation):
        yield {
            **dict.fromkeys(("indimmediate", "indisvalid", "indisready", "indislive"), True),
            **dict.fromkeys(("indnatts", "indnkeyatts"), len(index.columns)),
            **{column: [0] * len(index.columns) for column in ("indcollation", "indclass", "indoption")},
            "indexrelid": index.oid,
            "indrelid": relation.oid,
            "indisunique": index.is_unique,
            "indisprimary": index.is_primary,
            "indkey": list(index.columns),
        }


@for_each("pg_class", Table, View)
def index_classes(relation: ObjectEntry[Table | View]) -> CatalogRows:
    for index in indexes_on(relation):
        yield {
            **class_row(index.oid, relation.schema, index.name, "i"),
            "relam": METHODS[index.method],
            "relnamespace": relation.schema_oid,
            "relowner": relation.owner_oid,
            "relnatts": len(index.columns),
            "_definition": index.definition(relation),
        }


@for_each("pg_attribute", Table, View)
def index_columns(relation: ObjectEntry[Table | View]) -> CatalogRows:
    for index in indexes_on(relation):
        for position, column in enumerate(index.columns.values(), 1):
            row = attribute_row(index.oid, position, shown(column), standing_for(column.type))
            yield {**row, "atttypmod": modifier_of(column.type)}


@for_each("pg_indexes", Table, View)
def named_indexes(relation: ObjectEntry[Table | View]) -> CatalogRows:
    place = {"schemaname": relation.schema, "tablename": relation.name}
    return ({**place, "indexname": each.name, "indexdef": each.definition(relation)} for each in indexes_on(relation))
