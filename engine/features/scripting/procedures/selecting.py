"""`SELECT ... FROM TABLE(procedure(...))`."""

from collections.abc import Iterable

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.compiler.binder.table_functions import USER_TABLE_FUNCTIONS, TableCall
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.features.routines.overloads import overloads
from snowpond.engine.features.routines.routine import Procedure, UserFunction
from snowpond.engine.features.scripting.immediate import ExecuteImmediate
from snowpond.engine.features.scripting.procedures.calls import BoundCall
from snowpond.engine.features.scripting.procedures.invoking import table_of
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.dispatch import Statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.splitter import first_word

_READING = frozenset({"SELECT", "WITH", "(", "SHOW", "DESCRIBE", "DESC", "CALL"})


def rows_of_procedure(call: TableCall) -> BoundRelation | None:
    context = call.context
    candidates = overloads(context.lookup, Procedure, call.name)
    if not candidates or overloads(context.lookup, UserFunction, call.name):
        return None
    if context.definitions:
        raise invalid(f"The procedure {call.name} cannot be called from a view or function")
    bound = BoundCall.of(candidates, call.node, context)
    if not (columns := table_of(bound.procedure)):
        raise invalid(f"To stand in FROM, the procedure {call.name} must declare the columns of a table")

    def refuse_writes(statement: Statement) -> None:
        word = first_word(statement.text)
        if word not in _READING and not isinstance(statement, ExecuteImmediate):
            raise invalid(
                f"A procedure in FROM may only read, but {call.name} runs {word}", Condition.READ_ONLY_TRANSACTION
            )

    def compute(session: Session, binds: Binds) -> Iterable[Row]:
        session.guards.append(refuse_writes)
        try:
            return bound.run(session, binds).rows()
        finally:
            session.guards.remove(refuse_writes)

    # A procedure is not run twice, so its times have room for all digits from the start.
    wide = [replace(column, type=column.type.widened()) if column.type.allows_nanos else column for column in columns]
    return context.computed_rows(wide, compute)


USER_TABLE_FUNCTIONS.add(rows_of_procedure)
