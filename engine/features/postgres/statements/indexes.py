"""Indexes, which like keys are stored and have no effect. Each is held by its relation, and goes with it."""

from collections.abc import Sequence
from dataclasses import dataclass

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.commands.objects.columns import column_named
from snowpond.engine.commands.objects.dropping import dropped
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import CatalogObject, Relation, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.dispatch import Checks, DdlStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader

METHODS = ("BTREE", "HASH", "GIST", "SPGIST", "GIN", "BRIN")


class Index(CatalogObject, frozen=True, kw_only=True):
    KIND = "INDEX"

    columns: tuple[int, ...]
    unique: bool
    method: str


def _find(session: Session, schema: int, name: Ident) -> Index | None:
    """An index's name is its own in the schema."""
    relations = session.lookup.visible(schema, Relation)
    found = (session.lookup.child(relation.id, Index, name) for relation in relations)
    return next((index for index in found if isinstance(index, Index)), None)


@dataclass(frozen=True)
class CreateIndex(DdlStatement):
    CHECKS = Checks.ITSELF

    name: Ident
    if_not_exists: bool
    relation: Name
    columns: Sequence[Ident]
    unique: bool
    method: str

    statement_kind = StatementKind(Verb.CREATE, "INDEX")

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            relation = session.lookup.get(Relation, self.relation)
            if not (isinstance(relation, Table) or (isinstance(relation, View) and relation.materialized)):
                raise invalid(f"{relation.name} is not a table or materialized view", Condition.WRONG_OBJECT_TYPE)
            session.require(relation, Privilege.OWNERSHIP)
            if not _find(session, relation.parent, self.name):
                session.engine.store.save(session.catalog.put(self._index(session, relation)))
            elif not self.if_not_exists:
                raise invalid(f"Index '{self.name}' already exists.", Condition.DUPLICATE_OBJECT)
        if self.unique:
            session.notice("A unique index is not enforced, as UNIQUE is not on Snowflake.")
        return Result.status()

    def _index(self, session: Session, relation: Table | View) -> Index:
        return Index(
            id=session.catalog.new_id(),
            parent=relation.id,
            name=self.name.text,
            quoted=self.name.quoted,
            created_on=session.engine.clock.now(),
            owner=session.principal.role,
            columns=tuple(column_named(session, relation, name).id for name in self.columns),
            unique=self.unique,
            method=self.method,
        )


@dataclass(frozen=True)
class DropIndex(DdlStatement):
    CHECKS = Checks.ITSELF

    name: Name
    if_exists: bool

    statement_kind = StatementKind(Verb.DROP, "INDEX")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("DROP INDEX")
        with session.catalog.lock:
            if index := _find(session, session.lookup.parent(Index, self.name).id, self.name.last):
                session.require(index, Privilege.OWNERSHIP)
                lifetimes.erase(session.engine, index)
            elif not self.if_exists:
                raise invalid(f"Index '{self.name}' does not exist or not authorized.", Condition.UNDEFINED_OBJECT)
        return dropped(self.name, index is not None)


@statement("CREATE INDEX", "CREATE UNIQUE INDEX")
def parse_create(reader: Reader) -> Statement:
    if reader.at("ON", "CONCURRENTLY"):
        raise reader.refuse("CREATE INDEX")
    if_not_exists, name = bool(reader.accept("IF NOT EXISTS")), reader.identifier()
    reader.expect("ON")
    relation = reader.name()
    method = reader.expect(*METHODS) if reader.accept("USING") else METHODS[0]
    columns = reader.parenthesized(lambda: _read_key(reader))
    if not columns or not reader.done:
        raise reader.refuse("CREATE INDEX")
    return CreateIndex(name, if_not_exists, relation, columns, reader.words[1] == "UNIQUE", method)


def _read_key(reader: Reader) -> Ident:
    if reader.peek(1) not in (",", ")"):
        raise unsupported("An index on anything but plain columns").at(reader.position)
    return reader.identifier()


@statement("DROP INDEX")
def parse_drop(reader: Reader) -> Statement:
    if_exists = bool(reader.accept("IF EXISTS"))
    return DropIndex(reader.name(), if_exists)
