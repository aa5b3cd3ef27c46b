"""What a table asks of a whole row, beyond the values that a file gives it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from snowpond.engine.base.errors import State
from snowpond.engine.commands.dml.writing import default_value
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.conversions.rules import assign
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.features.ddl.tables.checks import violations
from snowpond.engine.features.loading.copying.jobs import Job
from snowpond.engine.features.loading.reading.records import Fault
from snowpond.engine.syntax.trees import stored_expression


class Rule(NamedTuple):
    is_broken: sql.Tree
    fault: Fault


def row_rules(job: Job, context: Context, values: Sequence[Typed], *, with_checks: bool) -> Iterator[Rule]:
    """`values` are those of the job's columns. A CHECK on a volatile default is left to the write that makes it."""
    table, given = job.table, {column.id: value for column, value in zip(job.columns, values, strict=True)}
    for column in table.columns:
        if not (column.id in given or column.nullable or column.default or column.sequence is not None):
            message = f"NULL result in a non-nullable column: {column.name}"
            yield Rule(sql.literal(True), Fault(message, 100072, State.NOT_NULL))
    if not (with_checks and any(key.condition for key in table.constraints)):
        return
    row: list[Entry] = []
    for column in table.columns:
        if (value := given.get(column.id)) is None:
            with context.expanding(table):
                value = assign(context, default_value(context, column, row), column.type, column.name)
        row.append(Entry(column.name, value))
    for place, column in enumerate(table.columns):
        if column.expression:
            with context.expanding(table):
                value = bind(stored_expression(column.expression), Scope(context, columns=row))
            row[place] = Entry(column.name, value)
    for is_broken, message in violations(table, Scope(context, columns=row)):
        if not sql.is_volatile(is_broken):
            yield Rule(is_broken, Fault(message, state=State.CHECK_VIOLATION))
