"""SELECT and its kin, as statements."""

from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.compiler.binder.planning import Query, plan_query, planned, run_query
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, statement
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class Select(Statement):
    CHECKS = Checks.PLAN
    IS_CORE = True

    tree: exp.Expr

    statement_kind = StatementKind(Verb.SELECT)

    def plan(self, session: Session, binds: Binds) -> Plan[Query]:
        return planned(session, binds, self.text, lambda c: plan_query(c, bind_query(self.tree, Scope(c))))

    def run(self, session: Session, binds: Binds) -> Result:
        plan = self.plan(session, binds)
        plan.tables.check_current(session)
        return run_query(session, plan, binds, stream=session.running.streamed)

    def describe(self, session: Session, binds: Binds) -> Description:
        plan = self.plan(session, binds)
        return Description(plan.body.columns, plan.inferred_types)


@statement("SELECT", "WITH", "(")
def parse_select(reader: Reader) -> Statement:
    reader.index = 0
    return Select(reader.tree())
