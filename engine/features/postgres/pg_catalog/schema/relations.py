"""The relations of `pg_catalog` and `information_schema`, with all of PostgreSQL's columns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA, PG_CATALOG
from snowpond.engine.features.postgres.pg_catalog.schema.facts import facts
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, all_types

SCHEMA_OIDS = {PG_CATALOG: 11, INFORMATION_SCHEMA: 13_212}
_SECTIONS = {"tables": PG_CATALOG, "views": PG_CATALOG, INFORMATION_SCHEMA: INFORMATION_SCHEMA}
_WORKINGS = {
    "pg_class": "_label:text _path:text _definition:text",
    "pg_constraint": "_definition:text _short_definition:text _referenced_schema:oid",
    "pg_namespace": "_label:text",
    "pg_proc": "_arguments:text _result:text",
    "pg_type": "_spelling:text _spellings:_text",
}


@dataclass(frozen=True)
class CatalogRelation:
    schema: str
    name: str
    oid: int
    columns: Mapping[str, PgType] = field(compare=False)
    is_view: bool = True
    """A table has no NULL in a column of fixed width, so what a row leaves out there is zero."""

    @property
    def workings(self) -> Mapping[str, PgType]:
        """Further columns, which functions read and queries cannot."""
        return _columns(_WORKINGS.get(self.name, ""))


@cache
def all_relations() -> dict[str, CatalogRelation]:
    """By name alone, since only those of `pg_catalog` start with `pg_`."""
    relations = {}
    for section, schema in _SECTIONS.items():
        for name, definition in facts("relations")[section].items():
            oid, columns = definition.split(maxsplit=1)
            relations[name] = CatalogRelation(schema, name, int(oid), _columns(columns), section != "tables")
    return relations


def _columns(text: str) -> dict[str, PgType]:
    return {name: all_types()[type_] for name, type_ in (column.split(":") for column in text.split())}
