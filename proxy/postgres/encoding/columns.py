"""Encodes Arrow columns with no loop in Python. The bytes are those that `text` and `binary` write for each value.

Arrow and NumPy are imported on first need, since they take longer to load than the rest of the server.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, TypeAlias

from snowpond.engine.api import JSON_KINDS, Kind, SqlType, batch_rows, plain_json_column
from snowpond.engine.features.postgres.api import EPOCH

Array: TypeAlias = Any
_EPOCH_DAYS = (EPOCH - datetime(1970, 1, 1)).days
_EPOCH_MICROSECONDS = _EPOCH_DAYS * 86_400_000_000
_CALENDAR_DAYS = (-719_162, 2_932_897)  # the years 1 to 9999


def encoded(batch: Any, type_: SqlType, is_binary: bool, zone: str, write: Callable[[Any], bytes]) -> Array:
    """The values of a batch of one column, as bytes. `write` does those that Arrow would write otherwise."""
    import pyarrow as pa
    import pyarrow.compute as pc

    def one_by_one(part: Any) -> Array:
        values = [None if value is None else write(value) for (value,) in batch_rows(part, [type_])]
        return pa.array(values, pa.large_binary())

    column, type_ = batch.column(0), type_.carrier
    if type_.nanos:  # PostgreSQL's times end at microseconds
        column = pc.struct_field(column, "micros")
    if isinstance(column, pa.ExtensionArray):
        column = column.storage
    if type_.kind is Kind.TEXT:
        cells = column
    elif type_.kind in JSON_KINDS:
        cells = plain_json_column(column)
    else:
        _check_calendar(column)
        cells = _as_binary(column, type_) if is_binary else _as_text(column, type_, zone)
    if cells is None:
        return one_by_one(batch)
    cells = cells.cast(pa.large_binary())
    odd = None if is_binary else _odd_ones(column, cells, type_)
    if odd is None or not odd.true_count:
        return cells
    return pc.replace_with_mask(cells, odd, one_by_one(batch.filter(odd)))


def messages(code: bytes, columns: Sequence[Array]) -> memoryview:
    """Join each row's pieces into one value: the buffer behind those values is then the stream of messages."""
    import numpy as np
    import pyarrow.compute as pc

    header = np.empty(len(columns[0]), [("code", "S1"), ("size", ">i4"), ("count", ">u2")])
    sizes = np.full(len(header), 6 + 4 * len(columns))
    pieces: list[Array] = []
    for column in columns:
        lengths = _numbers(pc.binary_length(column), "<i8")
        sizes += (lengths := np.where(valid := _validity(column), lengths, 0))
        pieces += _fixed(np.where(valid, lengths, -1).astype(">i4")), column
    header["code"], header["size"], header["count"] = code, sizes, len(columns)
    nothing = _fixed(np.zeros(1, "S1"), width=0)[0]
    rows = pc.binary_join_element_wise(_fixed(header), *pieces, nothing, null_handling="replace")
    return memoryview(rows.buffers()[2])[: int(sizes.sum()) + len(sizes)].cast("B")


def _as_text(column: Array, type_: SqlType, zone: str) -> Array | None:
    import pyarrow as pa
    import pyarrow.compute as pc

    match type_.kind:
        case Kind.NUMBER | Kind.FLOAT | Kind.DATE:
            return column.cast(pa.large_string())
        case Kind.BOOLEAN:
            return pc.utf8_slice_codeunits(column.cast(pa.large_string()), 0, 1)
        case Kind.TIME | Kind.TIMESTAMP_NTZ:
            return pc.ascii_rtrim(pc.ascii_rtrim(column.cast(pa.large_string()), "0"), ".")
        case Kind.TIMESTAMP_LTZ if zone == "UTC":
            clocks = _as_text(column.view(pa.timestamp("us")), SqlType(Kind.TIMESTAMP_NTZ), zone)
            return pc.binary_replace_slice(clocks, 99, 99, "+00")
    return None


def _odd_ones(column: Array, texts: Array, type_: SqlType) -> Array | None:
    """Where Arrow's text is not PostgreSQL's: each has its own rule for when to use an exponent."""
    import numpy as np
    import pyarrow.compute as pc

    if type_.kind is Kind.FLOAT:
        size = np.abs(_numbers(column, "<f8"))
        return _mask(~((size == 0) | ((size >= 1e-4) & (size < 1e10))) & _validity(column))
    if type_.kind is Kind.NUMBER and type_.scale > 6:
        return pc.and_kleene(pc.match_substring(texts, "E"), texts.is_valid())
    return None


def _as_binary(column: Array, type_: SqlType) -> Array | None:
    import pyarrow as pa

    match type_.kind:
        case Kind.BINARY:
            return column
        case Kind.BOOLEAN:
            values = _numbers(column.cast(pa.uint8()), "u1")
        case Kind.NUMBER if type_.integer and column.type == pa.int64():
            values = _numbers(column, "<i8").astype(">i8")
        case Kind.FLOAT:
            values = _numbers(column, "<f8").astype(">f8")
        case Kind.DATE:
            values = (_numbers(column, "<i4") - _EPOCH_DAYS).astype(">i4")
        case Kind.TIME:
            values = _numbers(column, "<i8").astype(">i8")
        case Kind.TIMESTAMP_NTZ | Kind.TIMESTAMP_LTZ:
            values = (_numbers(column, "<i8") - _EPOCH_MICROSECONDS).astype(">i8")
        case _:
            return None
    return _fixed(values, valid=column.is_valid() if column.null_count else None)


def _check_calendar(column: Array) -> None:
    import pyarrow as pa

    if pa.types.is_date32(column.type):
        days = _numbers(column, "<i4")
    elif pa.types.is_timestamp(column.type):
        days = _numbers(column, "<i8") // 86_400_000_000
    else:
        return
    if (((days < _CALENDAR_DAYS[0]) | (days >= _CALENDAR_DAYS[1])) & _validity(column)).any():
        raise OverflowError


# Arrow's own conversions from and to NumPy import pandas, if it is installed. These share buffers instead.


def _numbers(column: Array, dtype: str) -> Array:
    """What stands in the place of a NULL is arbitrary."""
    import numpy as np

    return np.frombuffer(column.buffers()[1], dtype, column.offset + len(column))[column.offset :]


def _validity(column: Array) -> Array:
    import pyarrow as pa

    return _numbers(column.is_valid().cast(pa.uint8()), "?") if column.null_count else True


def _mask(truths: Array) -> Array:
    import pyarrow as pa

    return pa.Array.from_buffers(pa.uint8(), len(truths), [None, pa.py_buffer(truths)]).cast(pa.bool_())


def _fixed(values: Array, valid: Array | None = None, width: int | None = None) -> Array:
    """Each of NumPy's values as its bytes."""
    import numpy as np
    import pyarrow as pa

    offsets = np.arange(len(values) + 1, dtype=np.int64) * (values.itemsize if width is None else width)
    buffers = [valid.buffers()[1] if valid else None, pa.py_buffer(offsets), pa.py_buffer(values.view("u1"))]
    return pa.Array.from_buffers(pa.large_binary(), len(values), buffers)
