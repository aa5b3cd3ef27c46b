"""Converts the values and tables that pass in and out of variables and procedures."""

from collections.abc import Sequence
from typing import Any

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import NUMERIC_KINDS, TIMESTAMP_KINDS, Kind, SqlType, Value
from snowpond.engine.compiler.binder.planning import plan_query, planned, run_query
from snowpond.engine.compiler.conversions.rules import cast, with_room_for
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.runtime.plans import Plan, Provider
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.session import Session


def convert(session: Session, value: Value, target: SqlType) -> Value:
    """`value::target`."""
    if value.value is None or value.type == target:
        return Value(value.value, target)

    def make(context: Context) -> Plan[tuple[Provider, SqlType]]:
        converted = cast(context, context.parameter(value.type, lambda session, binds: binds[1].value), target)
        return context.plan((context.deferred(converted, "A conversion"), converted.type), converted.tree)

    def attempt() -> Value:
        binds = Binds([value])
        compute, type_ = planned(session, binds, (convert, value.type, target), make).body
        return Value(compute(session, binds), type_)

    return with_retries(session, attempt)


def single(name: str, value: Value, *, quoted: bool = False) -> Result:
    """One row of one column."""
    return Result.table([ResultColumn(name, value.type, quoted)], [(value.value,)])


def row_values(result: Result, row: Sequence[Any]) -> list[Value]:
    return [Value(value, column.type) for value, column in zip(row, result.columns, strict=True)]


def conform(session: Session, result: Result, columns: Sequence[ResultColumn]) -> Result:
    """The rows of `result` under the names and types that a procedure declared."""
    if len(columns) != len(result.columns) or not all(map(_is_alike, result.columns, columns)):
        given, declared = (", ".join(str(column.type) for column in side) for side in (result.columns, columns))
        message = f"Data type of returned table ({given}) does not match expected returned table type ({declared})"
        raise invalid(message, Condition.TYPE_MISMATCH)
    context = Context(session)
    rows = context.computed_rows(result.columns, lambda session, binds: result.rows())
    pairs = zip(columns, rows.fields, strict=True)
    fields = context.fields(replace(c, type=with_room_for(context, c.type, [source.read()])) for c, source in pairs)
    items = [
        sql.alias(cast(context, source.read(), target.type).exact(), target.slot)
        for source, target in zip(rows.fields, fields, strict=True)
    ]
    return run_query(
        session, plan_query(context, BoundRelation(sql.select(items, sql.aliased(rows.tree, "returned")), fields))
    )


def _is_alike(given: ResultColumn, declared: ResultColumn) -> bool:
    kinds = {given.type.kind, declared.type.kind} - {Kind.NULL}
    return len(kinds) == 1 or kinds <= NUMERIC_KINDS or kinds <= TIMESTAMP_KINDS
