"""Enforces CHECK constraints on every row that is written."""

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.expressions import condition
from snowpond.engine.ddl.tables.expressions import table_scope
from snowpond.engine.dml import writing
from snowpond.engine.duck import sql
from snowpond.engine.errors import State
from snowpond.engine.storage.deltas import KEEP, Delta
from snowpond.engine.syntax.trees import stored_expression


def checked(context: Context, delta: Delta) -> Delta:
    """The test rides on a column and is no filter, since DuckDB would move a filter onto rows that are not written."""
    table = delta.table
    checks = {key.name: key.condition for key in table.constraints if key.condition}
    if not checks:
        return delta
    scope, source = table_scope(context, table, delta.rows)
    failures = []
    for name, text in checks.items():
        with context.expanding(table):
            violated = sql.template("NOT $1", condition(stored_expression(text), scope))
        message = f"Operation on table {table.name} failed because CHECK constraint {name}, which requires {text}, "
        failure = sql.fail(State.CHECK_VIOLATION, f"{message}was violated")
        failures.append((violated if delta.only_inserts else sql.all_of([sql.column(KEEP), violated]), failure))
    slot = table.columns[0].slot
    everything = exp.Star(replace=[sql.alias(sql.case(failures, sql.column(slot)), slot)])
    return Delta(table, sql.select([everything], source), delta.only_inserts)


writing.ROW_GUARDS.append(checked)
