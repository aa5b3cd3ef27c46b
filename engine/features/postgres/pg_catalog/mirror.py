"""Keeps the relations as tables in memory. One is made on first need, and then follows only the objects that change."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from threading import Lock
from typing import Any

import msgspec
from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.database import STAGING, Cursor
from snowpond.engine.features.postgres.pg_catalog.contents.registry import (
    DESCRIBERS,
    FIXED,
    CatalogRows,
    Holders,
    ObjectEntry,
    PartOids,
    Values,
)
from snowpond.engine.features.postgres.pg_catalog.schema.relations import CatalogRelation
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.features.postgres.statements.indexes import Index
from snowpond.engine.model.objects import ACCOUNT_ID, CatalogObject, Level, Relation
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session

DEFINITIONS = frozenset({"definition", "_definition", "view_definition", "prosrc", "routine_definition"})
"""The columns that hold the text of a view or routine."""
_MARKS = ("_object", "_database", "_session")
_READ_LINES = """SELECT from_json(line, $2) AS given
    FROM (SELECT unnest(string_split(nullif(CAST($1 AS VARCHAR), ''), chr(10))) AS line)"""
_ZEROS: dict[str, sql.Constant] = {"BOOLEAN": False, "BIGINT": 0, "DOUBLE": 0}


class Mirror:
    """A row also has the ids of the `_object` that it tells of, and of any `_database` or `_session` that it is in."""

    def __init__(self, engine: Engine) -> None:
        self._catalog = engine.catalog
        self.oids = PartOids()
        self._lock = Lock()
        self._version = -1
        self._entries: dict[int, ObjectEntry[Any]] = {}
        self._temporary: list[CatalogObject] = []
        self._stored: dict[CatalogRelation, Mapping[int, ObjectEntry[Any]]] = {}

    def refresh(self, session: Session, relations: Iterable[CatalogRelation]) -> None:
        with self._lock:
            entries = self._current()
            for relation in relations:
                if self._stored.get(relation) is not entries:
                    with session.cursor() as cursor, cursor.transaction():
                        self._follow(cursor, relation, entries)
                    self._stored[relation] = entries

    def hidden_from(self, session: Session) -> list[int]:
        """What the session's role cannot see, and the relations that its temporary ones stand in front of."""
        lookup, entries = session.lookup, () if session.rights.needs_no_grants else self._entries.values()
        own = [each for each in self._temporary if each.session_id == session.id and isinstance(each, Relation)]
        return [entry.target.id for entry in entries if not lookup.can_reach(entry.target)] + [
            other.id
            for each in own
            for other in self._catalog.named(each.parent, each.NAMESPACE, each.name)
            if other.name == each.name and other.session_id is None
        ]

    def secret_from(self, session: Session) -> list[int]:
        """The secure views and routines whose `DEFINITIONS` the session's role may not read."""
        rights = session.rights
        entries = () if rights.needs_no_grants else self._entries.values()
        return [entry.target.id for entry in entries if not rights.can_read_definition(entry.target)]

    def rows(self, session: Session, relation: CatalogRelation, database: int) -> CatalogRows:
        """The rows that a session sees, made afresh."""
        with self._lock:
            entries, hidden, secret = self._current(), {*self.hidden_from(session)}, {*self.secret_from(session)}
            rows = [*_fixed(relation), *_described(relation, (e for key, e in entries.items() if key not in hidden))]
        return [
            {**row, **dict.fromkeys(DEFINITIONS & row.keys())} if row.get("_object") in secret else row
            for row in rows
            if row.get("_database") in (None, database) and row.get("_session") in (None, session.id)
        ]

    def _current(self) -> Mapping[int, ObjectEntry[Any]]:
        if (version := self._catalog.version) != self._version:
            indexes: dict[int, list[Index]] = {}
            for index in self._catalog.all(Index):
                indexes.setdefault(index.parent, []).append(index)
            entries = (
                self._entry(target, held, indexes.get(target.id, ())) for target, held in self._within(ACCOUNT_ID)
            )
            self._entries = {entry.target.id: entry for entry in entries}
            self._temporary = [entry.target for entry in self._entries.values() if entry.target.session_id]
            self._version = version
        return self._entries

    def _within(self, parent: int, holders: Holders = ()) -> Iterator[tuple[CatalogObject, Holders]]:
        for target in self._catalog.children(parent, CatalogObject):
            yield target, holders
            if len(holders) < Level.SCHEMA and target.id != ACCOUNT_ID:
                yield from self._within(target.id, (*holders, target))

    def _entry(self, target: CatalogObject, holders: Holders, indexes: Sequence[Index]) -> ObjectEntry[Any]:
        known = self._entries.get(target.id)
        if known and known.stands_for(target, holders, indexes):
            return known
        return ObjectEntry(target, holders, self._catalog, self.oids, indexes)

    def _follow(self, cursor: Cursor, relation: CatalogRelation, entries: Mapping[int, ObjectEntry[Any]]) -> None:
        table, stored = stored_table(relation), self._stored.get(relation)
        changed = [entry for key, entry in entries.items() if not stored or stored.get(key) is not entry]
        rows = [*(_fixed(relation) if stored is None else ()), *_described(relation, changed)]
        columns = {**relation.columns, **relation.workings, **dict.fromkeys(_MARKS, pg_type("int8"))}
        given = rows_from_json(sql.parameter("rows"), columns, zeros=not relation.is_view)
        if stored is None:
            cursor.run(exp.Create(this=table, kind="TABLE", expression=given), {"rows": as_json(rows)})
            return
        if gone := [key for key, entry in stored.items() if entries.get(key) is not entry]:
            deletion = sql.template("DELETE FROM $1 WHERE _object IN (SELECT unnest($gone))", table)
            cursor.run(deletion, {"gone": gone})
        if rows:
            cursor.run(exp.Insert(this=table, expression=given), {"rows": as_json(rows)})


def is_stored(relation: CatalogRelation) -> bool:
    return relation.name in FIXED or relation.name in DESCRIBERS


def stored_table(relation: CatalogRelation) -> sql.Tree:
    return exp.Table(this=sql.name(f"mirror_{relation.name}"), db=sql.name(STAGING))


def as_json(rows: CatalogRows) -> str:
    """A line for each."""
    return msgspec.json.Encoder().encode_lines(rows).decode().rstrip()


def rows_from_json(text: sql.Tree, columns: Mapping[str, PgType], *, zeros: bool = False) -> sql.Tree:
    """The query that reads what `as_json` wrote."""
    structure = as_json([{name: type_.physical for name, type_ in columns.items()}])
    items = []
    for name, type_ in columns.items():
        value = sql.call("struct_extract", sql.column("given"), name)
        zero = "" if type_.name == "char" else _ZEROS.get(type_.physical)
        if zeros and zero is not None and not name.startswith("_"):
            value = sql.call("coalesce", value, zero)
        items.append(exp.Alias(this=value, alias=exp.to_identifier(name, quoted=True)))
    rows = sql.template(_READ_LINES, text, structure)
    return sql.select(items, exp.Subquery(this=rows))


def _fixed(relation: CatalogRelation) -> Iterator[Values]:
    return (row for rows in FIXED.get(relation.name, ()) for row in rows())


def _described(relation: CatalogRelation, entries: Iterable[ObjectEntry[Any]]) -> Iterator[Values]:
    describers = DESCRIBERS.get(relation.name, ())
    for entry in entries:
        database = entry.holders[0].id if entry.holders else None
        marks = {"_object": entry.target.id, "_database": database, "_session": entry.target.session_id}
        for kinds, describe in describers:
            if isinstance(entry.target, kinds):
                yield from ({**marks, **row} for row in describe(entry))
