"""Enforces CHECK constraints on every row that is written."""

from collections.abc import Iterator

from sqlglot import exp

from snowpond.engine.base.errors import State
from snowpond.engine.commands.dml import writing
from snowpond.engine.compiler.binder.expressions import condition
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.ddl.tables.expressions import table_scope
from snowpond.engine.model.objects import Table
from snowpond.engine.storage.deltas import KEEP, Delta
from snowpond.engine.syntax.trees import stored_expression


def violations(table: Table, scope: Scope) -> Iterator[tuple[sql.Tree, str]]:
    """For each CHECK constraint, the condition under which the row in `scope` breaks it, and what to say then."""
    for key in table.constraints:
        if key.condition:
            with scope.context.expanding(table):
                violated = sql.template("NOT $1", condition(stored_expression(key.condition), scope))
            cause = f"CHECK constraint {key.name}, which requires {key.condition}, was violated"
            yield violated, f"Operation on table {table.name} failed because {cause}"


def checked(context: Context, delta: Delta) -> Delta:
    """The test rides on a column and is no filter, since DuckDB would move a filter onto rows that are not written."""
    table = delta.table
    if not any(key.condition for key in table.constraints):
        return delta
    scope, source = table_scope(context, table, delta.rows)
    failures = [
        (
            violated if delta.only_inserts else sql.all_of([sql.column(KEEP), violated]),
            sql.fail(State.CHECK_VIOLATION, message),
        )
        for violated, message in violations(table, scope)
    ]
    slot = table.columns[0].slot
    everything = exp.Star(replace=[sql.alias(sql.case(failures, sql.column(slot)), slot)])
    return Delta(table, sql.select([everything], source), delta.only_inserts)


writing.ROW_GUARDS.add(checked)
