"""JavaScript functions. The input of a scalar one is a row, and that of a table function a partition."""

from collections.abc import Sequence

from snowpond.engine.base.errors import unsupported
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation, Field
from snowpond.engine.compiler.ir.context import Context, is_constant
from snowpond.engine.compiler.ir.marks import unnest
from snowpond.engine.duck import sql
from snowpond.engine.features.javascript.cells import check_types, from_cell_tree, to_cell_tree
from snowpond.engine.features.javascript.sandbox import run_job
from snowpond.engine.features.routines.callbacks import CallbackLanguage, callback, text_list
from snowpond.engine.features.routines.routine import Routine, UserFunction, language
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.runtime.session import Session


@language(UserFunction, "JAVASCRIPT")
class JavaScriptFunctions(CallbackLanguage):
    def check(self, session: Session, routine: Routine) -> None:
        check_types(routine)

    def value(self, function: UserFunction, arguments: Sequence[BoundExpr], scope: Scope) -> BoundExpr:
        assert function.returns
        context = scope.context
        return from_cell_tree(context, callback(context, function, input_row(context, arguments)), function.returns)

    def rows(self, function: UserFunction, arguments: Sequence[BoundExpr], scope: Scope) -> BoundRelation:
        """Each call is a partition of one row. `partitions` sees to a plain join."""
        context = scope.context
        if "finalize" in function.body and not all(map(is_constant, arguments)):
            raise unsupported("A JavaScript table function with finalize, other than in a plain join with TABLE(...),")
        outputs = output_rows(context, function, arguments, sql.call("list_value", input_row(context, arguments)))
        fields, items = output_columns(context, function)
        return BoundRelation(sql.select(items, sql.aliased(sql.select([outputs]), context.unique("s"))), fields)

    def run_batch(self, session: Session, function: UserFunction, inputs: Sequence[str]) -> Sequence[str | None]:
        outputs: list[str | None] = run_job(session, function, "function" if function.returns else "table", inputs)
        return outputs


def input_row(context: Context, arguments: Sequence[BoundExpr]) -> sql.Tree:
    return text_list([to_cell_tree(context, value) for value in arguments])


def output_rows(context: Context, function: UserFunction, arguments: Sequence[BoundExpr], inputs: sql.Tree) -> sql.Tree:
    """A select item `cells`, with a row for each that the function writes for the partition `inputs`."""
    constant = sql.call("list_value", *(is_constant(value) for value in arguments))
    partition = sql.call("json_object", "constant", constant, "rows", inputs)
    rows = sql.call("from_json", callback(context, function, partition), '[["VARCHAR"]]')
    return sql.alias(unnest(rows), "cells")


def output_columns(context: Context, function: UserFunction) -> tuple[list[Field], list[sql.Tree]]:
    """The function's columns, and the select items that read them from `cells`."""
    fields = context.fields(ResultColumn(column.name, column.type, column.quoted) for column in function.columns)
    cells = (sql.call("list_extract", sql.column("cells"), index) for index in range(2, len(fields) + 2))
    return fields, [
        sql.alias(from_cell_tree(context, cell, field.type).exact(), field.slot)
        for cell, field in zip(cells, fields, strict=True)
    ]
