"""Python values on their way into and out of DuckDB. They go in as parameters of text, and are cast there."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import MAXYEAR, MINYEAR, UTC, datetime, timedelta, timezone
from decimal import Decimal
from typing import TYPE_CHECKING, Any

import msgspec

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.moments import nanos_of, with_nanos
from snowpond.engine.base.types import Kind, SqlType
from snowpond.engine.duck import nanoseconds, sql

if TYPE_CHECKING:
    from pyarrow import RecordBatch


def to_text(value: Any, type_: SqlType) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Decimal):
        return f"{value:f}"
    if nanos_of(value) and type_.allows_nanos and not type_.nanos:
        raise nanoseconds.lost()
    if type_.kind is Kind.TIMESTAMP_TZ:
        return with_all_digits(f"{_in_utc(value)}|{value.utcoffset() // timedelta(minutes=1)}", value)
    return with_all_digits(f"{_in_utc(value)}+00:00" if type_.kind is Kind.TIMESTAMP_LTZ else str(value), value)


def with_all_digits(text: str, value: object) -> str:
    """Python's `text` for a value, with its nanoseconds if it has any."""
    if not (nanos := nanos_of(value)):
        return text
    return re.sub(r"(:\d\d:\d\d)\.?(\d*)", lambda match: f"{match[1]}.{match[2]:0<6}{nanos:03}", text, count=1)


def from_text(text: sql.Tree, type_: SqlType) -> sql.Tree:
    """The SQL that reads back what `to_text` wrote."""
    if type_.nanos:
        return nanoseconds.joined(from_text(text, replace(type_, nanos=False)), nanoseconds.read(text))
    if type_.kind is Kind.BINARY:
        return sql.call("from_hex", text)
    if type_.kind is Kind.TIMESTAMP_TZ:
        text = sql.template(
            "CASE WHEN $1 IS NOT NULL THEN {'utc': split_part($1, '|', 1), 'minutes': split_part($1, '|', 2)} END", text
        )
    return sql.cast(text, type_)


def rows_to_text(rows: Iterable[Sequence[Any]], types: Sequence[SqlType]) -> str:
    cells = [[to_text(value, type_) for value, type_ in zip(row, types, strict=True)] for row in rows]
    return msgspec.json.encode(cells).decode()


def rows_from_text(text: sql.Tree, types: Sequence[SqlType], slots: Sequence[str]) -> sql.Tree:
    """The query that reads back what `rows_to_text` wrote."""
    items = [
        sql.alias(from_text(sql.call("list_extract", sql.column("cells"), index), type_), slot)
        for index, (type_, slot) in enumerate(zip(types, slots, strict=True), 1)
    ]
    lists = sql.call("unnest", sql.call("from_json", text, '[["VARCHAR"]]'))
    return sql.select(items, sql.aliased(sql.select([sql.alias(lists, "cells")]), "given"))


def python_rows(rows: list[tuple[Any, ...]], types: Sequence[SqlType]) -> list[tuple[Any, ...]]:
    """Rows that DuckDB fetched, in the values that `engine.base.types` describes."""
    readers = [_reader(type_) for type_ in types]
    if not any(readers):
        return rows
    return [
        tuple(read(value) if read and value is not None else value for read, value in zip(readers, row, strict=True))
        for row in rows
    ]


def batch_rows(batch: RecordBatch, types: Sequence[SqlType]) -> list[tuple[Any, ...]]:
    try:
        columns = [column.to_pylist() for column in batch.columns]
    except OverflowError:
        raise beyond_calendar() from None
    return python_rows(list(zip(*columns, strict=True)), types)


def beyond_calendar() -> SqlError:
    message = "A date or timestamp outside the years 1 to 9999 cannot be sent"
    return SqlError(
        message, Condition.INVALID_DATETIME, hint="For an epoch in milliseconds, give TO_TIMESTAMP the scale 3."
    )


def _in_utc(moment: datetime) -> str:
    """Greenwich may be in a year that Python lacks, but the calendar repeats every 400 years."""
    if moment.year not in (MINYEAR, MAXYEAR):
        return str(moment.astimezone(UTC).replace(tzinfo=None))
    years = 400 if moment.year == MINYEAR else -400
    shifted = moment.replace(year=moment.year + years, tzinfo=None) - (moment.utcoffset() or timedelta())
    return f"{shifted.year - years:04}-{shifted:%m-%d} {shifted.time()}"


def _reader(type_: SqlType) -> Callable[[Any], Any] | None:
    if type_.nanos:
        read = _reader(replace(type_, nanos=False)) or _in_calendar
        return lambda stored: with_nanos(read(stored["micros"]), stored["nanos"])
    if type_.units or (type_.kind is Kind.NUMBER and type_.scale == 0 and not type_.narrow):
        return int
    if type_.kind is Kind.TIMESTAMP_LTZ:
        return lambda instant: _in_calendar(instant).astimezone(UTC)
    if type_.kind in (Kind.DATE, Kind.TIMESTAMP_NTZ):
        return _in_calendar
    return _with_offset if type_.kind is Kind.TIMESTAMP_TZ else None


def _in_calendar(value: Any) -> Any:
    if isinstance(value, str):  # as DuckDB gives what Python cannot hold
        raise beyond_calendar()
    return value


def _with_offset(stored: dict[str, Any]) -> datetime:
    offset = timedelta(minutes=stored["minutes"])
    try:
        local: datetime = _in_calendar(stored["utc"]) + offset
    except OverflowError:
        raise beyond_calendar() from None
    return local.replace(tzinfo=timezone(offset))
