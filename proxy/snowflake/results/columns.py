"""What clients are told of a column, and its values as the engine holds them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from snowpond.engine.api import Chunk, Kind, ResultColumn, SqlType, nanos_of
from snowpond.proxy.snowflake.messages import Json

Array: TypeAlias = Any
MICROSECOND_DIGITS = 6
OFFSET_BIAS = 1440
"""Is added to the minutes of a time zone's offset."""
_DEFAULT_LENGTHS = {Kind.TEXT: 16_777_216, Kind.BINARY: 8_388_608, Kind.NULL: 16_777_216}
_NAMES = {Kind.NUMBER: "fixed", Kind.FLOAT: "real", Kind.TEXT: "text", Kind.NULL: "text"}
_TIMES = (Kind.TIME, Kind.TIMESTAMP_NTZ, Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ)
_INTERVALS = (
    *("YEAR TO MONTH", "YEAR", "MONTH", "DAY TO SECOND", "DAY TO MINUTE", "DAY TO HOUR", "DAY"),
    *("HOUR TO SECOND", "HOUR TO MINUTE", "HOUR", "MINUTE TO SECOND", "MINUTE", "SECOND"),
)
"""An interval's place here is sent as its scale."""
_ARROW_TYPES = {
    Kind.FLOAT: pa.float64(),
    Kind.BINARY: pa.binary(),
    Kind.BOOLEAN: pa.bool_(),
    Kind.DATE: pa.date32(),
    Kind.TIME: pa.time64("us"),
    Kind.TIMESTAMP_NTZ: pa.timestamp("us"),
    Kind.TIMESTAMP_LTZ: pa.timestamp("us", "UTC"),
}


def sent_as(type_: SqlType) -> SqlType:
    """Drivers know vectors and intervals. They get a UUID as text, and a structured value as a semi-structured one."""
    return type_ if type_.kind is Kind.VECTOR or type_.units else type_.carrier


def row_type(column: ResultColumn) -> Json:
    type_, precision, scale, byte_length = sent_as(column.type), None, None, None
    length = _DEFAULT_LENGTHS.get(type_.kind)
    if length:
        most = max(length, type_.length or 0)
        length = type_.length or length
        byte_length = length if type_.kind is Kind.BINARY else min(4 * length, most)
    elif type_.kind is Kind.NUMBER:
        precision, scale = type_.precision, type_.scale
    elif type_.kind in _TIMES:
        precision, scale = 0, type_.precision
    elif type_.units:
        precision, scale = type_.precision, _INTERVALS.index(type_.name.removeprefix("INTERVAL "))
    vector = {}
    if type_.kind is Kind.VECTOR:
        vector = {"vectorDimension": type_.precision, "fields": [row_type(ResultColumn("", type_.element))]}
    return vector | {
        "name": column.name,
        "database": "",
        "schema": "",
        "table": "",
        "type": _NAMES.get(type_.kind) or type_.kind.lower(),
        "nullable": column.nullable,
        "precision": precision,
        "scale": scale,
        "length": length,
        "byteLength": byte_length,
        "collation": type_.collation or None,
    }


def arrays_of(chunk: Chunk, types: Sequence[SqlType]) -> list[Array]:
    """The columns of a chunk that has rows."""
    if isinstance(chunk, list):
        return [_array(values, type_.carrier) for values, type_ in zip(zip(*chunk, strict=True), types, strict=True)]
    return [column.storage if isinstance(column, pa.ExtensionArray) else column for column in chunk.columns]


def _array(values: Sequence[Any], type_: SqlType) -> Array:
    if type_.nanos:
        micros = _array(values, SqlType(type_.kind))
        nanos = pa.array(map(nanos_of, values), pa.int16())
        return pa.StructArray.from_arrays([micros, nanos], ["micros", "nanos"], mask=micros.is_null())
    if type_.kind is Kind.NUMBER:
        return pa.array(values, pa.int64() if type_.narrow else pa.decimal128(38, type_.scale))
    if type_.kind is Kind.TIMESTAMP_TZ:
        utc = pa.array(values, pa.timestamp("us", "UTC"))
        minutes = pa.array([value and int(value.utcoffset().total_seconds()) // 60 for value in values], pa.int16())
        return pa.StructArray.from_arrays([utc, minutes], ["utc", "minutes"], mask=utc.is_null())
    return pa.array(values, _ARROW_TYPES.get(type_.kind, pa.string()))


def unscaled(column: Array) -> Array:
    """A NUMBER's values times ten to its scale, as 64-bit integers if they all fit."""
    if not pa.types.is_decimal(column.type):
        return column
    whole = column.view(pa.decimal128(38, 0))
    try:
        return whole.cast(pa.int64())
    except pa.ArrowInvalid:
        return whole


class Times(NamedTuple):
    """A column of times or timestamps, taken apart."""

    micros: Array
    """Since 1970, or since midnight."""
    nanos: Array | None
    """Past the microsecond, if the column holds any."""
    offsets: Array | None
    """Of a TIMESTAMP_TZ, biased."""

    @classmethod
    def of(cls, column: Array, type_: SqlType) -> Self:
        column, nanos = column.flatten() if type_.nanos else (column, None)
        if type_.kind is not Kind.TIMESTAMP_TZ:
            return cls(column.view(pa.int64()), nanos, None)
        utc, minutes = column.flatten()
        return cls(utc.view(pa.int64()), nanos, pc.add(minutes, OFFSET_BIAS).cast(pa.int32()))

    def scaled(self, digits: int) -> Array:
        """In units of that digit of a second. A value has no more digits than its type, so the division is exact."""
        factor = 10 ** abs(digits - MICROSECOND_DIGITS)
        if digits < MICROSECOND_DIGITS:
            return pc.divide(self.micros, factor)
        scaled = pc.multiply(self.micros, factor)
        return scaled if self.nanos is None else pc.add(scaled, pc.divide(self.nanos, 1000 // factor))
