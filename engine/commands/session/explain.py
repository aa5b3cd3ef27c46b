"""EXPLAIN: the SQL that DuckDB gets, and DuckDB's plan for it. Nothing is run."""

from dataclasses import dataclass

from snowpond.engine.base.errors import unsupported
from snowpond.engine.commands.dml.writing import SingleDelta
from snowpond.engine.commands.session.queries import Select
from snowpond.engine.compiler.binder.planning import Query
from snowpond.engine.duck import sql
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader

_COLUMNS = result_columns("plan")


@dataclass(frozen=True)
class Explain(Statement):
    CHECKS = Checks.PLAN

    subject: str

    statement_kind = StatementKind(Verb.EXPLAIN)

    def run(self, session: Session, binds: Binds) -> Result:
        subject = self._parsed(session, binds)
        plan = subject.plan(session, binds)
        for use in plan.requirements:  # the SQL would give away a secure view's definition
            if not session.rights.can_read_definition(use.target):
                session.require(use.target, Privilege.OWNERSHIP)
        query = plan.body.statement if isinstance(plan.body, Query) else sql.render(plan.body.rows)
        # A parameter may stand for something that is done, such as SYSTEM$WAIT, so the plan is made without any.
        with session.cursor() as cursor:
            steps = cursor.run(f"EXPLAIN {query}", dict.fromkeys(plan.providers, None))
        lines = ["DuckDB SQL:", query, "", "DuckDB plan:", *steps[-1][-1].splitlines()]
        return Result.table(_COLUMNS, [(line.rstrip(),) for line in lines])

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(_COLUMNS, self._parsed(session, binds).describe(session, binds).bind_types)

    def _parsed(self, session: Session, binds: Binds) -> Select | SingleDelta:
        subject = session.parse(self.subject, binds)
        if not isinstance(subject, Select | SingleDelta):
            raise unsupported("EXPLAIN of anything but a query, or an INSERT, UPDATE, DELETE or MERGE on one table,")
        return subject


@statement("EXPLAIN")
def parse_explain(reader: Reader) -> Statement:
    if other := reader.accept("USING JSON", "USING TABULAR", "ANALYZE", "VERBOSE"):
        raise unsupported(f"EXPLAIN {other}", "EXPLAIN alone shows DuckDB's SQL and plan as text.")
    reader.accept("USING TEXT")
    return Explain(reader.rest())
