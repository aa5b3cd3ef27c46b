"""Functions whose bodies run outside DuckDB, which calls back with a batch of inputs at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT
from snowpond.engine.compiler.ir.callouts import as_callout
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.features.routines.routine import Language, UserFunction, language_of
from snowpond.engine.runtime.session import Session

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine


class CallbackLanguage(Language, ABC):
    @abstractmethod
    def run_batch(self, session: Session, function: UserFunction, inputs: Sequence[str]) -> Sequence[str | None]:
        """A text for each of `inputs`, which are JSON. It may be called from any of DuckDB's threads."""


def callback(context: Context, function: UserFunction, inputs: sql.Tree) -> sql.Tree:
    """What `run_batch` answers for the JSON of `inputs`."""
    name = context.engine.service(_provide)
    session_id = context.parameter(BIGINT, lambda session, binds: session.branch_id, callback)
    call = sql.call(name, session_id.tree, function.id, sql.template("CAST(to_json($1) AS VARCHAR)", inputs))
    return as_callout(call, is_immutable=function.volatility == "IMMUTABLE")


def text_list(texts: Sequence[sql.Tree]) -> sql.Tree:
    return sql.template("CAST($1 AS VARCHAR[])", sql.call("list_value", *texts))


def _provide(engine: Engine) -> str:
    import pyarrow

    def run_batch(session_ids: Any, function_ids: Any, inputs: Any) -> Any:
        session, function = engine.sessions[session_ids[0].as_py()], engine.catalog.get(function_ids[0].as_py())
        if not isinstance(function, UserFunction):
            raise invalid("A function was dropped while the statement ran", Condition.UNDEFINED_FUNCTION)
        implementation = language_of(function)
        assert isinstance(implementation, CallbackLanguage)
        return pyarrow.array(implementation.run_batch(session, function, inputs.to_pylist()), pyarrow.string())

    parameters = ("BIGINT", "BIGINT", "VARCHAR")
    provided = PythonFunction("user_function", run_batch, parameters, "VARCHAR", volatile=True, vectorized=True)
    engine.store.database.provide(provided)
    return provided.name
