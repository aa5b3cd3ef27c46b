"""Databases, schemas and warehouses."""

from dataclasses import dataclass

from snowpond.engine.catalog.objects import CatalogObject, Database, Schema
from snowpond.engine.objects import altering, bootstrap
from snowpond.engine.objects.creating import Header, creates
from snowpond.engine.objects.dropping import droppable
from snowpond.engine.objects.properties import Properties
from snowpond.engine.results import Result
from snowpond.engine.sessions.binds import Binds
from snowpond.engine.sessions.session import Session
from snowpond.engine.statements.dispatch import Definition, Statement
from snowpond.engine.syntax.reader import Reader

_KINDS: dict[str, type[CatalogObject]] = {"DATABASE": Database, "SCHEMA": Schema}


@dataclass(frozen=True)
class CreateContainer(Definition):
    header: Header
    properties: Properties

    def run(self, session: Session, binds: Binds) -> Result:
        kind = _KINDS[self.header.phrase]
        if self.header.is_satisfied(session, kind):
            return self.header.skipped()
        common = self.properties.common(session, self.properties.options.copy(), kind.KIND)
        new = kind(**self.header.identity(session, kind), **common)
        also = [session.catalog.put(bootstrap.public_schema(session.engine, new))] if isinstance(new, Database) else []
        result = self.header.publish(session, new, also)
        session.use(new)
        return result


@creates(*_KINDS)
def parse_create_container(reader: Reader, header: Header) -> Statement:
    return CreateContainer(header, Properties.read(reader, f"CREATE {header.phrase}"))


for _kind in _KINDS.values():
    altering.alterable(_kind, altering.rename, altering.tags, altering.ChangeOptions.parse)
    droppable(_kind)
