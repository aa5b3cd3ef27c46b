"""Takes the literals out of a one-row INSERT, so that all rows for the same columns share one plan.

Only a literal that its column stores as it stands becomes a bind. With any other, which may be rounded or refused, the
statement is bound as it was written.
"""

from collections.abc import Sequence
from functools import cache

from sqlglot import exp

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.moments import nanos_of
from snowpond.engine.base.types import MICROSECOND_DIGITS, TEMPORAL_KINDS, Kind, SqlType, Value
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.datetimes.reading import read_constant
from snowpond.engine.compiler.conversions.rules import holds
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck.tags import DOUBLE_DIGITS
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Column


def literal_row(source: exp.Expr) -> Sequence[exp.Expr] | None:
    """The cells, if `source` is VALUES with one row of nothing but literals."""
    if not isinstance(source, exp.Values) or any(part for key, part in source.args.items() if key != "expressions"):
        return None
    match source.expressions:
        case [exp.Tuple(expressions=cells)] if cells and all(map(_is_literal, cells)):
            return list(cells)
    return None


def as_binds(context: Context, cells: Sequence[exp.Expr], columns: Sequence[Column]) -> Binds | None:
    """The cells as binds for `placeholders`, each of its column's type."""
    if len(cells) != len(columns):
        return None
    scope, values = Scope(context), []
    for cell, column in zip(cells, columns, strict=True):
        try:
            value = _as_stored(context, bind(cell, scope), column.type)
        except SqlError:
            return None
        if value is None:
            return None
        values.append(value)
    return Binds(values)


@cache
def placeholders(count: int) -> exp.Values:
    return exp.Values(expressions=[exp.Tuple(expressions=[exp.Placeholder(this=str(n + 1)) for n in range(count)])])


def _is_literal(cell: exp.Expr) -> bool:
    if isinstance(cell, exp.Neg):
        return isinstance(cell.this, exp.Literal) and not cell.this.is_string
    return isinstance(cell, exp.Literal | exp.Null | exp.Boolean)


def _as_stored(context: Context, given: BoundExpr, target: SqlType) -> Value | None:
    if given.kind is Kind.NULL or holds(target, given.type):
        return Value(given.literal, target)
    if given.kind is Kind.NUMBER and target.kind is Kind.FLOAT and given.type.precision <= DOUBLE_DIGITS:
        return Value(float(given.literal), target)
    keeps_all_digits = target.kind is Kind.DATE or (
        target.kind in TEMPORAL_KINDS and target.precision >= MICROSECOND_DIGITS
    )
    if given.kind is Kind.TEXT and keeps_all_digits:
        moment = read_constant(context, given.literal, target.kind)
        is_cut = nanos_of(moment) and not (target.nanos and target.precision == 9)
        return None if moment is None or is_cut else Value(moment, target)
    return None
