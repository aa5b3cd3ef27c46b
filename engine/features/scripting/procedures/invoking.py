"""Runs a stored procedure with its arguments, in whichever language."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import NULL, Kind, SqlType, Value
from snowpond.engine.features.routines.routine import Language, Procedure, Routine, language, language_of
from snowpond.engine.features.scripting.blocks.frames import Variable
from snowpond.engine.features.scripting.blocks.interpreter import Outcome, run_block
from snowpond.engine.features.scripting.blocks.parser import body_of, lenient_uses_in
from snowpond.engine.features.scripting.blocks.raising import keeping_exceptions_private
from snowpond.engine.features.scripting.procedures.activations import Owner, activation
from snowpond.engine.features.scripting.values import conform, convert
from snowpond.engine.features.telemetry.recording import traced
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.runtime.rights import owner_of
from snowpond.engine.runtime.session import Session


class ProcedureLanguage(Language, ABC):
    @abstractmethod
    def call(self, session: Session, procedure: Procedure, arguments: Sequence[Variable]) -> Outcome:
        """Run the body. It may assign to the arguments."""


@language(Procedure, "SQL")
class Scripting(ProcedureLanguage):
    def check(self, session: Session, routine: Routine) -> None:
        session.allow_all(lenient_uses_in(routine))

    def call(self, session: Session, procedure: Procedure, arguments: Sequence[Variable]) -> Outcome:
        names = {declared.name: given for declared, given in zip(procedure.arguments, arguments, strict=True)}
        with keeping_exceptions_private():
            return run_block(session, body_of(procedure), names)


def invoke(session: Session, procedure: Procedure, arguments: Sequence[Variable]) -> Result:
    implementation = language_of(procedure)
    assert isinstance(implementation, ProcedureLanguage)
    result_column = ResultColumn(procedure.name, procedure.returns or NULL, procedure.quoted)
    if procedure.strict and any(argument.value.value is None for argument in arguments):
        return answer(session, Value(None, NULL), result_column, table_of(procedure))
    owner = None
    if procedure.execute_as == "OWNER":
        database, schema, _ = session.catalog.path(procedure)
        owner = Owner(owner_of(session.catalog, procedure, session.principal.user), database, schema)
    with _named_in_errors(procedure), activation(session, procedure, owner), traced(session, procedure):
        outcome = implementation.call(session, procedure, arguments)
        if procedure.not_null and isinstance(outcome, Value) and outcome.value is None:
            raise invalid(f"NULL result in a non-nullable column: {procedure.name} is NOT NULL", Condition.NOT_NULL)
        return answer(session, outcome, result_column, table_of(procedure))


@contextmanager
def _named_in_errors(procedure: Procedure) -> Iterator[None]:
    """An error's line number is of little use without the procedure whose line it is."""
    try:
        yield
    except SqlError as error:
        error.procedures += (procedure.name,)
        raise


def table_of(procedure: Procedure) -> list[ResultColumn] | None:
    """The declared columns of a procedure that returns a table."""
    return None if procedure.returns else [ResultColumn(c.name, c.type, c.quoted) for c in procedure.columns]


def answer(
    session: Session, outcome: Outcome, result_column: ResultColumn, table: Sequence[ResultColumn] | None
) -> Result:
    """The result of a CALL: the one column `result_column`, or else the rows of a `table`."""
    if isinstance(outcome, Result):
        if table is None:
            raise _mismatch(result_column, "a table", result_column.type)
        rows = conform(session, outcome, table) if table else outcome
        return Result(rows.columns, rows.chunks)
    if table is None:
        value, type_ = convert(session, outcome, result_column.type)
        return Result.table([replace(result_column, type=type_)], [(value,)])
    if outcome.type.kind is not Kind.NULL:
        raise _mismatch(result_column, f"a value of type {outcome.type}", "TABLE")
    return Result.table(table or [result_column], [])


def _mismatch(result_column: ResultColumn, given: str, declared: SqlType | str) -> SqlError:
    return invalid(
        f"Procedure {result_column.name} returned {given}, but declares RETURNS {declared}", Condition.TYPE_MISMATCH
    )
