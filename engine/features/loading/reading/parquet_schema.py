"""The columns of a Parquet file, as trees, from DuckDB's flat list of the file's schema."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from snowpond.engine.base import types
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import unsupported
from snowpond.engine.base.leniency import Leniency
from snowpond.engine.base.types import MAX_PRECISION, Kind, SqlType
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.runtime.session import Session

SCHEMA_QUERY = """
    SELECT name, duckdb_type, repetition_type, coalesce(num_children, 0), converted_type, logical_type, precision,
           scale, type = 'BYTE_ARRAY' AND converted_type IS NULL AND logical_type IS NULL, type = 'INT96'
    FROM parquet_schema($path)
"""
UNREADABLE_QUERY = """
    SELECT column_id, CASE compression WHEN 'LZO' THEN 'LZO compression' ELSE 'The encoding BYTE_STREAM_SPLIT' END
    FROM parquet_metadata($path)
    WHERE compression = 'LZO' OR (type = 'FIXED_LEN_BYTE_ARRAY' AND contains(encodings, 'BYTE_STREAM_SPLIT'))
"""
"""What DuckDB cannot decode, by the number of the leaf."""
_TYPES: Mapping[str, SqlType] = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"), types.number(10)),
    "BIGINT": SqlType(Kind.NUMBER, 19, narrow=True),
    "UBIGINT": types.number(20),
    **dict.fromkeys(("FLOAT", "DOUBLE"), types.FLOAT),
    **dict.fromkeys(("VARCHAR", "UUID", "INTERVAL", '"NULL"', "NULL"), types.TEXT),
    "BLOB": types.BINARY,
    "BOOLEAN": types.BOOLEAN,
    "DATE": types.DATE,
    **dict.fromkeys(("TIME", "TIME_NS", "TIME WITH TIME ZONE"), types.TIME),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), types.TIMESTAMP_NTZ),
    **dict.fromkeys(("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"), types.TIMESTAMP_LTZ),
}


class Nesting(Enum):
    LIST = auto()
    MAP = auto()
    STRUCT = auto()


@dataclass(frozen=True)
class ParquetColumn:
    """A column, or a part of a nested one."""

    name: str
    type: SqlType = types.VARIANT
    nullable: bool = True
    nesting: Nesting | None = None
    children: tuple[ParquetColumn, ...] = ()
    """A struct's fields, a list's element, or the struct of a map's key and value."""
    stored_as: str = ""
    """DuckDB's type of a scalar. Files that differ in it are read apart, or all would be cast to the first one's."""
    is_utc: bool = False
    """An instant that is read as the time in UTC, since logical types are off."""
    is_int96: bool = False
    """An old kind of timestamp, which is read as a date and a time."""
    unsupported_feature: str | None = None

    def check_readable(self) -> None:
        """Only a column that is used is refused."""
        if self.unsupported_feature:
            hint = f"Write it with the default encoding, Snappy or Zstandard, and at most {MAX_PRECISION} digits."
            raise unsupported(f"{self.unsupported_feature} of Parquet column '{self.name}'", hint)
        for child in self.children:
            child.check_readable()


class _Element(NamedTuple):
    """A row of SCHEMA_QUERY. A group is followed by its children, depth first."""

    name: str
    duckdb_type: str | None
    repetition: str | None
    children: int
    converted_type: str | None
    logical_type: str | None
    precision: int
    scale: int
    is_plain_binary: bool
    is_int96: bool
    unsupported_feature: str | None = None

    @property
    def stored_as(self) -> str:
        return (self.duckdb_type or "").rstrip("[]")


def columns_of(
    session: Session, format_: Format, rows: Sequence[Any], unreadable: Mapping[int, str]
) -> tuple[ParquetColumn, ...]:
    """`rows` are those of SCHEMA_QUERY, and `unreadable` those of UNREADABLE_QUERY."""
    elements = [_Element(*row) for row in rows]
    for number, place in enumerate([place for place, each in enumerate(elements) if not each.children]):
        elements[place] = elements[place]._replace(unsupported_feature=unreadable.get(number))
    for each in elements:
        if not (format_.reads_logical_types or each.converted_type) and (each.logical_type or "").startswith("Time"):
            session.allow(Leniency.LOGICAL_TIME, name=each.name)
    following = iter(elements[1:])
    return tuple(_column(following, format_) for _ in range(elements[0].children))


def _column(elements: Iterator[_Element], format_: Format) -> ParquetColumn:
    element = next(elements)
    if element.children:
        column = _group(element, elements, format_)
    else:
        column = replace(_leaf(element, format_), stored_as=element.stored_as)
    if element.unsupported_feature:
        column = replace(column, unsupported_feature=element.unsupported_feature)
    if element.repetition == "REPEATED":
        return ParquetColumn(element.name, nesting=Nesting.LIST, children=(column,))
    return replace(column, nullable=element.repetition != "REQUIRED")


def _group(element: _Element, elements: Iterator[_Element], format_: Format) -> ParquetColumn:
    """The group of a list or a map has one child, which is repeated, and so has come back as a list."""
    children = tuple(_column(elements, format_) for _ in range(element.children))
    first = children[0]
    if element.stored_as == "VARIANT":
        return ParquetColumn(element.name)
    if element.converted_type in ("MAP", "MAP_KEY_VALUE") and first.nesting is Nesting.LIST and len(children) == 1:
        return ParquetColumn(element.name, nesting=Nesting.MAP, children=first.children)
    if element.converted_type == "LIST" and first.nesting is Nesting.LIST:
        [repeated] = first.children
        # Older writers repeat the element itself, under these names.
        is_wrapper = len(repeated.children) == 1 and repeated.name not in ("array", f"{element.name}_tuple")
        is_wrapper = is_wrapper and repeated.nesting is Nesting.STRUCT
        return replace(first, name=element.name, children=repeated.children if is_wrapper else first.children)
    return ParquetColumn(element.name, nesting=Nesting.STRUCT, children=children)


def _leaf(element: _Element, format_: Format) -> ParquetColumn:
    name, stored_as = element.name, element.stored_as
    if element.is_int96:
        return ParquetColumn(name, types.TIMESTAMP_NTZ.widened(), is_int96=True)
    if element.is_plain_binary:
        return ParquetColumn(name, types.TEXT if format_.reads_binary_as_text else types.BINARY)
    if element.converted_type == "DECIMAL" or stored_as.startswith("DECIMAL"):
        if element.precision > MAX_PRECISION:  # DuckDB would round it to a double
            return ParquetColumn(
                name, types.FLOAT, unsupported_feature=f"The type DECIMAL({element.precision}, {element.scale})"
            )
        return ParquetColumn(name, types.number(element.precision, element.scale or 0))
    if stored_as == "TIME WITH TIME ZONE" and "NanoSeconds" in (element.logical_type or ""):  # DuckDB would cut it
        return ParquetColumn(name, types.TIME, unsupported_feature="The type TIME(NANOS) with isAdjustedToUTC")
    type_ = _TYPES.get(stored_as, types.VARIANT)
    is_utc = type_.kind is Kind.TIMESTAMP_LTZ and not format_.reads_logical_types
    type_ = types.TIMESTAMP_NTZ if is_utc else type_
    return ParquetColumn(name, replace(type_, nanos=stored_as.endswith("_NS")), is_utc=is_utc)
