"""REFRESH MATERIALIZED VIEW."""

from dataclasses import dataclass

from snowpond.engine.catalog.lookup import wrong_kind
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import View
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class RefreshView(Statement):
    """There is nothing to do, since a materialized view is never behind."""

    CHECKS = Checks.LOOKUP

    name: Name

    statement_kind = StatementKind(Verb.REFRESH, "MATERIALIZED VIEW")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("REFRESH MATERIALIZED VIEW")
        if not (view := session.lookup.get(View, self.name)).materialized:
            raise wrong_kind(session.catalog, view, "MATERIALIZED VIEW")
        return Result.status()


@statement("REFRESH MATERIALIZED VIEW")
def parse_refresh(reader: Reader) -> Statement:
    reader.accept("CONCURRENTLY")
    name = reader.name()
    if not reader.done:
        raise reader.refuse("REFRESH MATERIALIZED VIEW")
    return RefreshView(name)
