"""GENERATOR, and the SEQ functions that number its rows."""

import time

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.binder.split_selects import row_position
from snowpond.engine.compiler.binder.table_functions import TableCall, table_function
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation, Field, literal
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction

_ROWS_PER_SECOND = 1_000_000
"""Far fewer than any warehouse generates."""
_BATCHES_PER_SECOND = 20
_POSITION = ""
"""The name of a generator's hidden column. No user can write it."""


@table_function("GENERATOR")
def generator(call: TableCall) -> BoundRelation:
    context, given = call.context, call.arguments("ROWCOUNT", "TIMELIMIT")
    count, seconds = (
        context.constant(cast(context, given.get(key, literal(None)), BIGINT), "GENERATOR")
        for key in ("ROWCOUNT", "TIMELIMIT")
    )
    if min(count or 0, seconds or 0) < 0:
        raise invalid("The arguments of GENERATOR must be constants that are not negative", Condition.INVALID_ARGUMENT)
    field = Field(_POSITION, BIGINT, context.unique("o"), hidden=True)
    if seconds is not None and (count is None or count > seconds * _ROWS_PER_SECOND):
        return BoundRelation(_paced(Call("GENERATOR", call.scope), seconds, field.slot), [field])
    count = count or 0
    return BoundRelation(
        sql.template("SELECT $1 FROM range($2)", [sql.alias(sql.column("range"), field.slot)], count), [field]
    )


def _paced(call: Call, seconds: int, slot: str) -> sql.Tree:
    """Rows at a steady rate, until the time is up. The statement can be cancelled between batches."""
    text = """WITH RECURSIVE batches(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM batches WHERE n < $1 AND $2)
        SELECT $3 FROM batches, range($4) WHERE n < $1"""
    size = _ROWS_PER_SECOND // _BATCHES_PER_SECOND
    position = sql.alias(sql.template("CAST(n AS BIGINT) * $1 + $2", size, sql.column("range")), slot)
    return sql.template(text, seconds * _BATCHES_PER_SECOND, call.python(_PAUSE, sql.column("n")), [position], size)


def _pause(batch: int) -> bool:
    time.sleep(1 / _BATCHES_PER_SECOND)
    return True


_PAUSE = PythonFunction("generator_pause", _pause, ("INTEGER",), "BOOLEAN", volatile=True)


@function("SEQ1, SEQ2, SEQ4, SEQ8", BIGINT)
def sequence(call: Call, signed: BoundExpr | None = None) -> BoundExpr:
    sign = call.constant(signed) if signed else 0
    if sign not in (0, 1):
        raise invalid(f"The argument of {call.name} must be 0 or 1", Condition.INVALID_ARGUMENT)
    match call.scope.columns:
        case [entry] if entry.name == _POSITION:
            position = entry.value.tree
        case _:
            position = sql.template("$1 - 1", row_position())
    if call.name == "SEQ8":
        return BoundExpr(position, BIGINT)
    half = 2 ** (8 * int(call.name[-1]) - 1)
    wrapped = "($1 + $2) % (2 * CAST($2 AS BIGINT)) - $2" if sign else "$1 % $2"
    return BoundExpr(sql.template(wrapped, position, half), BIGINT)
