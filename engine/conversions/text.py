"""Conversions to VARCHAR."""

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import conversion
from snowpond.engine.duck import sql
from snowpond.engine.errors import State
from snowpond.engine.types import Kind, SqlType


@conversion({Kind.TEXT, Kind.NUMBER, Kind.BOOLEAN}, {Kind.TEXT})
def to_text(context: Context, value: Typed, target: SqlType, trying: bool) -> sql.Tree:
    return within_length(sql.cast(value.exact(), target), target, trying)


def within_length(text: sql.Tree, target: SqlType, trying: bool) -> sql.Tree:
    """`text`, checked against the target's length."""
    if target.length is None:
        return text
    failure = None if trying else sql.fail(State.TOO_LONG, "String '", text, "' is too long and would be truncated")
    return sql.template("CASE WHEN length($1) > $2 THEN $3 ELSE $1 END", text, target.length, failure)
