"""EXECUTE IMMEDIATE of a string."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import Kind
from snowpond.engine.compiler.binder.planning import evaluate
from snowpond.engine.features.scripting.arguments import read_call
from snowpond.engine.features.scripting.procedures.activations import run_child
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.splitter import only_statement


@dataclass(frozen=True)
class ExecuteImmediate(Statement):
    CHECKS = Checks.INNER

    source: exp.Expr
    using: Sequence[exp.Expr]

    statement_kind = StatementKind(Verb.CALL)

    def run(self, session: Session, binds: Binds) -> Result:
        return replace(run_child(session, *self._resolved(session, binds)))

    def describe(self, session: Session, binds: Binds) -> Description:
        text, using = self._resolved(session, binds)
        return Description(session.parse(text, using).describe(session, using).columns)

    def enter(self, session: Session) -> None:
        """The statement within decides."""

    def _resolved(self, session: Session, binds: Binds) -> tuple[str, Binds]:
        binds = replace(binds, bare_names=True)
        text, type_ = evaluate(session, self.source, binds)
        if text is None or type_.kind is not Kind.TEXT:
            given = "NULL" if text is None else type_
            raise invalid(f"EXECUTE IMMEDIATE needs a string, but got {given}", Condition.INVALID_ARGUMENT)
        return only_statement(text), Binds([evaluate(session, value, binds) for value in self.using])


@statement("EXECUTE IMMEDIATE")
def parse_execute_immediate(reader: Reader) -> Statement:
    source = reader.expression("USING")
    return ExecuteImmediate(source, read_call(reader, "USING").expressions if reader.accept("USING") else ())
