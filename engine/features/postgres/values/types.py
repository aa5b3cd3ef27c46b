"""Which of PostgreSQL's types stands for each of Snowflake's."""

from typing import NamedTuple

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.types import Kind, SqlType
from snowpond.engine.model.results import ResultColumn

_LONGEST_VARCHAR = 10_485_760
_HEADER = 4  # PostgreSQL adds it to the modifiers of types that vary in length


class WireType(NamedTuple):
    name: str
    oid: int
    size: int = -1


BOOL = WireType("bool", 16, 1)
BYTEA = WireType("bytea", 17)
INT8 = WireType("int8", 20, 8)
TEXT = WireType("text", 25)
JSON = WireType("json", 114)
FLOAT8 = WireType("float8", 701, 8)
VARCHAR = WireType("varchar", 1043)
DATE = WireType("date", 1082, 4)
TIME = WireType("time", 1083, 8)
TIMESTAMP = WireType("timestamp", 1114, 8)
TIMESTAMPTZ = WireType("timestamptz", 1184, 8)
NUMERIC = WireType("numeric", 1700)

_BY_KIND = {
    Kind.NULL: TEXT,
    Kind.NUMBER: NUMERIC,
    Kind.FLOAT: FLOAT8,
    Kind.TEXT: TEXT,
    Kind.BINARY: BYTEA,
    Kind.BOOLEAN: BOOL,
    Kind.DATE: DATE,
    Kind.TIME: TIME,
    Kind.TIMESTAMP_NTZ: TIMESTAMP,
    Kind.TIMESTAMP_LTZ: TIMESTAMPTZ,
    Kind.TIMESTAMP_TZ: TIMESTAMPTZ,
    Kind.VARIANT: JSON,
    Kind.OBJECT: JSON,
    Kind.ARRAY: JSON,
}


class PostgresColumn(ResultColumn, frozen=True):
    """A column from PostgreSQL's catalogs, which have types that Snowflake lacks."""

    wire: WireType = TEXT


def header_of(column: ResultColumn, dialect: Dialect) -> str:
    """PostgreSQL folds an unquoted name to lower case, and its tools look for it so."""
    return column.name if column.quoted or dialect is Dialect.SNOWFLAKE else column.name.lower()


def sent_as(column: ResultColumn) -> WireType:
    return column.wire if isinstance(column, PostgresColumn) else wire_type(column.type)


def wire_type(type_: SqlType) -> WireType:
    type_ = type_.carrier
    if type_.integer:
        return INT8
    if type_.kind is Kind.TEXT and type_.length and type_.length <= _LONGEST_VARCHAR:
        return VARCHAR
    return _BY_KIND[type_.kind]


def modifier_of(type_: SqlType) -> int:
    """PostgreSQL's `atttypmod`: the length, or the precision and scale."""
    wire, type_ = wire_type(type_), type_.carrier
    if wire is NUMERIC:
        return (type_.precision << 16 | type_.scale) + _HEADER
    if wire is VARCHAR and type_.length:
        return type_.length + _HEADER
    return type_.precision if wire in (TIME, TIMESTAMP, TIMESTAMPTZ) and type_.precision < 6 else -1
