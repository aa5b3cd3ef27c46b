"""JavaScript functions. DuckDB calls back with a batch of rows, or of partitions, at a time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from snowpond.engine.binder.context import Context, is_constant
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Field, Rows, Typed
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.errors import State, invalid, unsupported
from snowpond.engine.javascript.cells import check_types, from_cell_tree, to_cell_tree
from snowpond.engine.javascript.sandbox import run_job
from snowpond.engine.results import Heading
from snowpond.engine.routines.routine import Language, Routine, UserFunction, language
from snowpond.engine.sessions.session import Session
from snowpond.engine.types import BIGINT

if TYPE_CHECKING:
    from snowpond.engine.engine import Engine


@language(UserFunction, "JAVASCRIPT")
class JavaScriptFunctions(Language):
    def check(self, session: Session, routine: Routine) -> None:
        check_types(routine)

    def value(self, function: UserFunction, arguments: Sequence[Typed], scope: Scope) -> Typed:
        assert function.returns
        context = scope.context
        cells = sql.template("CAST(to_json($1) AS VARCHAR)", input_row(context, arguments))
        return from_cell_tree(context, _callback(context, function, cells), function.returns)

    def rows(self, function: UserFunction, arguments: Sequence[Typed], scope: Scope) -> Rows:
        """Each call is a partition of one row. `partitions` sees to a plain join."""
        context = scope.context
        if "finalize" in function.body and not all(map(is_constant, arguments)):
            raise unsupported("A JavaScript table function with finalize, other than in a plain join with TABLE(...),")
        outputs = output_rows(context, function, arguments, sql.call("list_value", input_row(context, arguments)))
        fields, items = output_columns(context, function)
        return Rows(sql.select(items, sql.aliased(sql.select([outputs]), context.unique("s"))), fields)


def input_row(context: Context, arguments: Sequence[Typed]) -> sql.Tree:
    return sql.template("CAST(list_value($1) AS VARCHAR[])", [to_cell_tree(context, value) for value in arguments])


def output_rows(context: Context, function: UserFunction, arguments: Sequence[Typed], inputs: sql.Tree) -> sql.Tree:
    """A select item `cells`, with a row for each that the function writes for the partition `inputs`."""
    constant = sql.call("list_value", *(is_constant(value) for value in arguments))
    partition = sql.template("CAST(json_object('constant', $1, 'rows', $2) AS VARCHAR)", constant, inputs)
    rows = sql.call("from_json", _callback(context, function, partition), '[["VARCHAR"]]')
    return sql.alias(sql.call("unnest", rows), "cells")


def output_columns(context: Context, function: UserFunction) -> tuple[list[Field], list[sql.Tree]]:
    """The function's columns, and the select items that read them from `cells`."""
    fields = context.fields(Heading(column.name, column.type, column.quoted) for column in function.columns)
    cells = (sql.call("list_extract", sql.column("cells"), index) for index in range(2, len(fields) + 2))
    return fields, [
        sql.alias(from_cell_tree(context, cell, field.type).exact(), field.slot)
        for cell, field in zip(cells, fields, strict=True)
    ]


def _callback(context: Context, function: UserFunction, inputs: sql.Tree) -> sql.Tree:
    name = context.session.engine.service(_provide_callback)
    session_id = context.parameter(BIGINT, lambda session, binds: session.id, _callback)
    call = sql.call(name, session_id.tree, function.id, inputs)
    call.meta["volatile"] = True
    return call


def _provide_callback(engine: Engine) -> str:
    import pyarrow

    def run_batch(session_ids: Any, function_ids: Any, inputs: Any) -> Any:
        session, function = engine.sessions[session_ids[0].as_py()], engine.catalog.get(function_ids[0].as_py())
        if not isinstance(function, UserFunction):
            raise invalid("A function was dropped while the statement ran", State.UNDEFINED_FUNCTION)
        outputs = run_job(session, function, "function" if function.returns else "table", inputs.to_pylist())
        return pyarrow.array(outputs, pyarrow.string())

    parameters = ("BIGINT", "BIGINT", "VARCHAR")
    callback = PythonFunction("javascript", run_batch, parameters, "VARCHAR", volatile=True, vectorized=True)
    engine.store.database.provide(callback)
    return callback.name
