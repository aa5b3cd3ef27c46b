"""DuckDB divides 128-bit numbers ten times slower than 64-bit ones, and it divides to round or to change a scale.

A type of over 18 digits seldom holds such values, so each row that fits 64 bits is computed in them.
"""

from collections.abc import Callable
from decimal import Decimal

from sqlglot import exp

from snowpond.engine.base.types import BIGINT_DIGITS, Kind, SqlType
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import let

_MOST_PLACES = 12


def with_64_bit_fast_path(compute: Callable[..., sql.Tree], type_: SqlType, *trees: sql.Tree) -> sql.Tree:
    """`compute(*trees)`, for trees of this type. It must give the same value from any DECIMAL of the type's scale."""
    is_wide = type_.kind is Kind.NUMBER and type_.precision > BIGINT_DIGITS and not type_.narrow
    if not is_wide or type_.scale > _MOST_PLACES or all(isinstance(t, exp.Literal | exp.Placeholder) for t in trees):
        return compute(*trees)
    half = SqlType(Kind.NUMBER, BIGINT_DIGITS, type_.scale)
    limit = Decimal(10 ** (BIGINT_DIGITS - 1)).scaleb(-type_.scale)  # rounding may carry into one more digit

    def either(*values: sql.Tree) -> sql.Tree:
        fit = sql.all_of([sql.template("abs($1) < $2", sql.cast(value, type_), limit) for value in values])
        return sql.case([(fit, compute(*(sql.cast(value, half) for value in values)))], compute(*values))

    return let(either, *trees)
