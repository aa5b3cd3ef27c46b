"""The TO_ and TRY_TO_ functions for numbers, booleans, strings and binaries."""

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import cast, try_cast
from snowpond.engine.functions.table import ANY, function
from snowpond.engine.types import BOOLEAN, FLOAT, TEXT, SqlType, named_type


@function("TO_CHAR, TO_VARCHAR", ANY)
def to_char(call: Call, value: Typed) -> Typed:
    return call.cast(value, TEXT)


@function("TO_NUMBER, TO_DECIMAL, TO_NUMERIC, TRY_TO_NUMBER, TRY_TO_DECIMAL, TRY_TO_NUMERIC", ANY)
def to_number(call: Call, value: Typed, *sizes: Typed) -> Typed:
    return _convert(call, value, named_type("NUMBER", [call.constant(size) for size in sizes]))


@function("TO_DOUBLE, TRY_TO_DOUBLE", ANY)
def to_double(call: Call, value: Typed) -> Typed:
    return _convert(call, value, FLOAT)


@function("TO_BOOLEAN, TRY_TO_BOOLEAN", ANY)
def to_boolean(call: Call, value: Typed) -> Typed:
    return _convert(call, value, BOOLEAN)


def _convert(call: Call, value: Typed, target: SqlType) -> Typed:
    return (try_cast if call.name.startswith("TRY_") else cast)(call.context, value, target)
