"""Conversions to NUMBER, FLOAT and BOOLEAN."""

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import conversion
from snowpond.engine.duck import sql
from snowpond.engine.errors import State
from snowpond.engine.types import NUMERIC_KINDS, Kind, SqlType


@conversion({*NUMERIC_KINDS, Kind.TEXT, Kind.BOOLEAN}, {*NUMERIC_KINDS, Kind.BOOLEAN})
def to_number(context: Context, value: Typed, target: SqlType, trying: bool) -> sql.Tree:
    converted = sql.try_cast(value.tree, target)
    if trying:
        return converted
    failure = sql.fail(State.INVALID_TEXT, "Value '", value.tree, f"' is not recognized as {target}")
    return sql.template("CASE WHEN $1 IS NOT NULL THEN coalesce($2, $3) END", value.tree, converted, failure)
