"""Virtual columns. They are computed as a row is written, so streams, clones and Time Travel need not know of them."""

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BIGINT_DIGITS, Kind
from snowpond.engine.commands.dml.rows import virtual_value
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.ddl.tables.expressions import bind_over, is_pure, table_scope
from snowpond.engine.model.objects import Column, Table
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.syntax.trees import stored_expression


def as_virtual(session: Session, table: Table, column: Column, text: str) -> Column:
    """`table` has the columns that the expression may read."""
    node = stored_expression(text)
    if node.find(exp.Parameter):
        raise _impure(column, text)
    return virtual_column(column, text, bind_over(session, table, node))


def virtual_column(column: Column, text: str, value: BoundExpr) -> Column:
    """`value` is what `text` binds to."""
    if not is_pure(value) or stored_expression(text).find(exp.Select):
        raise _impure(column, text)
    if (value.kind, value.type.scale) != (column.type.kind, column.type.scale) and value.kind is not Kind.NULL:
        raise SqlError(
            f"Data type of virtual column does not match the data type of its expression for column '{column.name}'. "
            f"Expected data type '{column.type}', found '{value.type}'.",
            Condition.VIRTUAL_COLUMN_TYPE,
        )
    narrow = column.type.narrow and column.type.precision <= BIGINT_DIGITS
    return replace(column, expression=text, type=replace(column.type, narrow=narrow))


def _impure(column: Column, text: str) -> SqlError:
    return invalid(f"Invalid expression [{text}] in virtual column {column.name}: it may depend only on the row")


def backfill(session: Session, table: Table, column: Column) -> list[sql.Tree]:
    """The statements that compute a new column in present and past rows."""
    statements: list[sql.Tree] = []
    for rows in (layout.present(table.id), layout.history(table.id)):
        scope, source = table_scope(Context(session), table, rows)
        value = virtual_value(table, column, scope)
        statements.append(exp.Update(this=source, expressions=[exp.EQ(this=sql.column(column.slot), expression=value)]))
    return statements
