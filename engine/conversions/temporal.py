"""Conversions to and from dates, times and timestamps."""

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import conversion
from snowpond.engine.duck import sql
from snowpond.engine.types import Kind, SqlType

_PLAIN = {Kind.DATE, Kind.TIMESTAMP_NTZ, Kind.TIMESTAMP_LTZ}


@conversion({*_PLAIN, Kind.TEXT}, _PLAIN)
def to_temporal(context: Context, value: Typed, target: SqlType, trying: bool) -> sql.Tree:
    return (sql.try_cast if trying else sql.cast)(value.tree, target)
