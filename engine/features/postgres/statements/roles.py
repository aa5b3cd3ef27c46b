"""SET ROLE: USE ROLE, except that ROLLBACK undoes it."""

from functools import partial

from snowpond.engine.commands.session.sessions import Use
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Role
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader


class SetRole(Use):
    statement_kind = StatementKind(Verb.SET)

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("SET ROLE")
        before = session.lookup.find(Role, Name.exactly(session.principal.role))
        result = super().run(session, binds)
        if before and session.transaction:
            session.transaction.undo_actions.append(partial(session.use, before))
        return result


@statement("SET ROLE")
def parse_set_role(reader: Reader) -> Statement | None:
    if reader.at("=", "TO", "NONE"):
        return None
    return SetRole(Role, reader.name_or_string())
