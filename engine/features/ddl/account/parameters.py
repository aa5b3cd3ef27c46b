"""ALTER ACCOUNT, and the parameters that are accepted because nothing here can tell the difference."""

from dataclasses import dataclass

from snowpond.engine.commands.objects import altering
from snowpond.engine.features.ddl.retention import ChangeRetention
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Account
from snowpond.engine.model.parameters import define_parameter
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, DdlStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader

define_parameter("RESOURCE_MONITOR", "", "The resource monitor of the account. No effect", on=())


@dataclass(frozen=True)
class AlterAccount(DdlStatement):
    CHECKS = Checks.ITSELF

    action: altering.Action[Account]

    statement_kind = StatementKind(Verb.ALTER, "ACCOUNT")

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            self.action.authorize(session, session.catalog.account)
            self.action.apply(session, session.catalog.account)
        return Result.status()


@statement("ALTER ACCOUNT")
def parse_alter_account(reader: Reader) -> Statement:
    return AlterAccount(altering.read_action(reader, (altering.tags, ChangeRetention.parse)))
