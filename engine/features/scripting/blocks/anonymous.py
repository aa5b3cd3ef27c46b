"""A block as a statement."""

from dataclasses import dataclass

import snowpond.engine.commands.session.transactions  # noqa: F401 - so that our parser of BEGIN is tried before its own
from snowpond.engine.base.errors import unsupported
from snowpond.engine.base.types import TEXT, Kind, Value
from snowpond.engine.features.scripting.blocks.interpreter import run_block
from snowpond.engine.features.scripting.blocks.nodes import Block
from snowpond.engine.features.scripting.blocks.parser import read_block
from snowpond.engine.features.scripting.blocks.raising import keeping_exceptions_private
from snowpond.engine.features.scripting.values import single
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.splitter import CONTROL_FLOW, begins_block, declares_block

_COLUMN = "anonymous block"


@dataclass(frozen=True)
class AnonymousBlock(Statement):
    CHECKS = Checks.INNER

    block: Block
    has_question_marks: bool

    statement_kind = StatementKind(Verb.CALL)

    def run(self, session: Session, binds: Binds) -> Result:
        if binds.positional and self.has_question_marks:
            raise unsupported("A ? in a block that is given bind values", hint="Number the binds: :1, :2.")
        with keeping_exceptions_private():
            outcome = run_block(session, self.block, {}, binds)
        if isinstance(outcome, Result):
            return Result(outcome.columns, outcome.chunks)
        return single(_COLUMN, Value(None, TEXT) if outcome.type.kind is Kind.NULL else outcome)

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description([ResultColumn(_COLUMN, TEXT)])


@statement("BEGIN", "DECLARE", *CONTROL_FLOW, special_case=True)
def parse_block(reader: Reader) -> Statement | None:
    reader.index = 0
    words = [word or "'" for word in reader.words]
    if not (begins_block(words, 0) or declares_block(words, 0) or words[0] in CONTROL_FLOW):
        return None
    return AnonymousBlock(read_block(reader), "?" in words)
