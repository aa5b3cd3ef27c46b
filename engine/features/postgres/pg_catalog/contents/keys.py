"""Constraints."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from snowpond.engine.features.ddl.tables.constraints import CHECK, FOREIGN_KEY, PRIMARY_KEY, SYSTEM_NAME, UNIQUE
from snowpond.engine.features.postgres.pg_catalog.contents.classes import INDEXED
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, for_each
from snowpond.engine.features.postgres.pg_catalog.schema.names import folded, quoted, shown
from snowpond.engine.features.postgres.pg_catalog.schema.relations import all_relations
from snowpond.engine.model.objects import Column, Constraint, Table

NO_ACTION = "NO ACTION"
_LETTERS = {PRIMARY_KEY: "p", UNIQUE: "u", FOREIGN_KEY: "f", CHECK: "c"}
_ACTIONS = {NO_ACTION: "a", "RESTRICT": "r", "CASCADE": "c", "SET NULL": "n", "SET DEFAULT": "d"}


@dataclass(frozen=True)
class Key:
    table: ObjectEntry[Table]
    constraint: Constraint
    referenced: ObjectEntry[Table] | None = None

    @property
    def name(self) -> str:
        name = self.constraint.name
        return name.lower() if name.startswith(SYSTEM_NAME) else folded(name)

    @property
    def oid(self) -> int:
        return self.table.part("key", self.constraint.name)

    @property
    def index_oid(self) -> int:
        return self.table.part("index", self.constraint.name)

    @property
    def columns(self) -> dict[int, Column]:
        """By their positions in the table."""
        return placed(self.table, self.constraint.columns)

    @property
    def referenced_columns(self) -> dict[int, Column]:
        return placed(self.referenced, self.constraint.referenced_columns) if self.referenced else {}

    @property
    def referenced_key(self) -> "Key | None":
        wanted = set(self.constraint.referenced_columns)
        candidates = indexed_keys(self.referenced) if self.referenced else ()
        return next((key for key in candidates if set(key.constraint.columns) == wanted), None)

    def action(self, event: str) -> str:
        return self.constraint.rules.get(event, NO_ACTION)

    def definition(self, *, qualified: bool) -> str:
        if self.constraint.condition:
            return f"CHECK ({self.constraint.condition})"
        parts = [f"{self.constraint.kind} ({listed(self.columns)})"]
        if other := self.referenced:
            name = other.qualified if qualified else quoted(other.name)
            parts.append(f"REFERENCES {name}({listed(self.referenced_columns)})")
            parts += [f"{on} {self.action(on)}" for on in ("ON UPDATE", "ON DELETE") if self.action(on) != NO_ACTION]
        return " ".join(parts)


def keys(table: ObjectEntry[Table]) -> Iterator[Key]:
    """All but the foreign keys whose other end is gone."""
    for constraint in table.target.constraints:
        key = Key(table, constraint, table.other(Table, constraint.referenced_table))
        if len(key.referenced_columns) == len(constraint.referenced_columns):
            yield key


def indexed_keys(table: ObjectEntry[Table]) -> list[Key]:
    return [Key(table, constraint) for constraint in table.target.constraints if constraint.kind in INDEXED]


@for_each("pg_constraint", Table)
def constraints(table: ObjectEntry[Table]) -> CatalogRows:
    for key in keys(table):
        indexed = key if key.constraint.kind in INDEXED else key.referenced_key
        reference = key.referenced and {
            "confrelid": key.referenced.oid,
            "confkey": list(key.referenced_columns),
            "confupdtype": _ACTIONS[key.action("ON UPDATE")],
            "confdeltype": _ACTIONS[key.action("ON DELETE")],
            "confmatchtype": "s",
            "_referenced_schema": key.referenced.schema_oid,
        }
        yield {
            **(reference or dict.fromkeys(("confupdtype", "confdeltype", "confmatchtype"), " ")),
            "oid": key.oid,
            "conname": key.name,
            "connamespace": table.schema_oid,
            "contype": _LETTERS[key.constraint.kind],
            "convalidated": True,
            "conislocal": True,
            "conrelid": table.oid,
            "conindid": indexed and indexed.index_oid,
            "conkey": list(key.columns),
            "conbin": key.constraint.condition,
            "_definition": key.definition(qualified=True),
            "_short_definition": key.definition(qualified=False),
        }


@for_each("pg_description", Table)
def comments(table: ObjectEntry[Table]) -> CatalogRows:
    catalog = all_relations()["pg_constraint"].oid
    commented = (key for key in keys(table) if key.constraint.comment)
    return ({"objoid": key.oid, "classoid": catalog, "description": key.constraint.comment} for key in commented)


def placed(table: ObjectEntry[Any], ids: Sequence[int]) -> dict[int, Column]:
    by_id = {column.id: (position, column) for position, column in enumerate(table.target.visible_columns, 1)}
    return dict(by_id[each] for each in ids if each in by_id)


def listed(columns: dict[int, Column]) -> str:
    return ", ".join(quoted(shown(column)) for column in columns.values())
