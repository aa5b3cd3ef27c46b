"""FROZEN WHERE: once a table has been filled, no refresh adds, changes or removes a row that meets the condition."""

from sqlglot import exp

from snowpond.engine.base.errors import invalid, unsupported
from snowpond.engine.base.types import BIGINT
from snowpond.engine.compiler.binder.relations import table_fields
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.selects import row_condition
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.marks import ParameterKind, parameter_kinds
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.storage import layout
from snowpond.engine.syntax.trees import spelling, stored_expression


def outside_frozen_region(table: DynamicTable, rows: Tree, context: Context) -> Tree:
    """Those of `rows`, which have the table's slots, that a refresh may touch."""
    if table.frozen_where is None:
        return rows
    source, frozen = _bind(table, rows, table.frozen_where, context)
    return sql.select([exp.Star()], source, sql.template("$1 IS NOT TRUE", frozen))


def has_rows_no_longer_frozen(table: DynamicTable, old_condition: str, context: Context) -> bool:
    active = outside_frozen_region(table, layout.present(table.id), context)
    query = sql.select([sql.call("count", exp.Star())], *_bind(table, active, old_condition, context))
    return context.rows_now(query, [BIGINT]) != [(0,)]


def check_frozen_region(table: DynamicTable, context: Context) -> None:
    """Changes to frozen rows are forgotten, so a row must never leave the region as time passes."""
    if table.frozen_where is not None:
        scope = Scope(context)
        scope.add(BoundRelation(layout.present(table.id), table_fields(table)), (table.name,))
        _check(stored_expression(table.frozen_where), scope)


def check_frozen_columns(old: DynamicTable, new: DynamicTable) -> None:
    """The values of frozen rows could not be computed again."""
    if old.frozen_where and {column.id for column in old.columns} - {column.id for column in new.columns}:
        raise unsupported("Dropping or retyping a column of a dynamic table that has frozen rows")


def _bind(table: DynamicTable, rows: Tree, condition: str, context: Context) -> tuple[Tree, Tree]:
    """`rows` as an item of FROM, and the condition over it."""
    scope = Scope(context)
    source = scope.add(BoundRelation(rows, table_fields(table)), (table.name,))
    return source, row_condition(stored_expression(condition), scope, "FROZEN WHERE")


def _check(node: exp.Expr, scope: Scope) -> None:
    if isinstance(node, exp.Paren | exp.And | exp.Or):
        for part in node.iter_expressions():
            _check(part, scope)
        return
    tree = row_condition(node, scope, "FROZEN WHERE")
    if node.find(exp.Query) or sql.is_volatile(tree) or ParameterKind.SESSION in parameter_kinds(tree):
        raise invalid(f"FROZEN WHERE cannot have a subquery or a function that is not deterministic: {spelling(node)}")
    if ParameterKind.CLOCK in parameter_kinds(tree):
        sides: dict[type, int] = {exp.LT: 1, exp.LTE: 1, exp.GT: -1, exp.GTE: -1}
        earlier, later = list(tree.iter_expressions())[:: sides[type(tree)]] if type(tree) in sides else (tree, tree)
        if parameter_kinds(earlier) or sql.is_correlated(later):
            raise invalid(f"The region of FROZEN WHERE may only grow as time passes: {spelling(node)}")
