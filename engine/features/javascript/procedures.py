"""JavaScript procedures."""

from collections.abc import Sequence

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import Value
from snowpond.engine.features.javascript.cells import check_types, from_cell, to_cell
from snowpond.engine.features.javascript.sandbox import run_job
from snowpond.engine.features.javascript.statements import Statements
from snowpond.engine.features.routines.routine import Procedure, Routine, language
from snowpond.engine.features.scripting.blocks.frames import Variable
from snowpond.engine.features.scripting.procedures.invoking import ProcedureLanguage
from snowpond.engine.runtime.session import Session


@language(Procedure, "JAVASCRIPT")
class JavaScriptProcedures(ProcedureLanguage):
    def check(self, session: Session, routine: Routine) -> None:
        check_types(routine)
        if routine.returns is None or any(argument.output for argument in routine.arguments):
            raise invalid("A JavaScript procedure can have neither RETURNS TABLE nor OUT arguments", Condition.SYNTAX)

    def call(self, session: Session, procedure: Procedure, arguments: Sequence[Variable]) -> Value:
        assert procedure.returns
        cells = [to_cell(*argument.value) for argument in arguments]
        returned = run_job(session, procedure, "procedure", cells, Statements(session).answer)
        return from_cell(session, returned, procedure.returns)
