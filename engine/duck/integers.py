"""A column of integers starts as a BIGINT, which is much faster than a DECIMAL(38, 0). Its type is then `narrow`.

A write of a value that does not fit raises `NeedsWidening`, and `commands/dml/widening.py` makes room and tries again.
"""

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import BIGINT_DIGITS, Kind, SqlType
from snowpond.engine.duck import sql

_MARKER = "<needs widening>"
# The first branch only spares DuckDB a division of 128 bits.
_NARROWING = """
    CASE WHEN abs(CAST($1 AS DECIMAL(38, 0))) <= 999999999999999999 THEN CAST(CAST($1 AS DECIMAL(18, 0)) AS BIGINT)
         WHEN $1 NOT BETWEEN -9223372036854775807 AND 9223372036854775807 THEN $2
         ELSE CAST($1 AS BIGINT) END
"""


class NeedsWidening(SqlError):
    """A value did not fit the column that DuckDB knows as `slot`. No client should ever see this."""

    def __init__(self, slot: str) -> None:
        super().__init__("A column was not widened", Condition.INTERNAL)
        self.slot = slot


def may_not_fit(target: SqlType, source: SqlType) -> bool:
    """Whether a value that `target` allows could be too large for the BIGINT that holds it."""
    return target.narrow and target.precision > BIGINT_DIGITS and not source.narrow and source.kind is not Kind.NULL


def narrowed(wide: sql.Tree, slot: str) -> sql.Tree:
    """An integer as a BIGINT for this column. One that does not fit raises `NeedsWidening`."""
    return sql.template(_NARROWING, wide, overflow(slot))


def overflow(slot: str) -> sql.Tree:
    """An expression that raises `NeedsWidening`."""
    return sql.call("error", _MARKER + slot)


def needs_widening(error: Exception) -> NeedsWidening | None:
    """What an error of DuckDB's stands for, if `overflow` raised it."""
    before, marker, slot = str(error).partition(f"Invalid Input Error: {_MARKER}")
    return NeedsWidening(slot.split()[0]) if marker and not before else None
