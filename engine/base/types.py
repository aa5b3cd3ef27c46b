"""Snowflake's data types, and the Python values that stand for them.

NUMBER is `int` at scale 0 and `Decimal` otherwise. TIMESTAMP_LTZ and _TZ are aware datetimes. VARIANT, OBJECT and ARRAY
are JSON text in its stored form. `moments.py` has the times that need nanoseconds. The rest are the obvious ones.
"""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from msgspec import Struct

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid, unsupported

MAX_PRECISION = 38
BIGINT_DIGITS = 18
MICROSECOND_DIGITS = 6
DEFAULT_TEXT_LENGTH = 16_777_216
MAX_TEXT_LENGTH = 134_217_728
DEFAULT_BINARY_LENGTH = 8_388_608


class Kind(StrEnum):
    NULL = "NULL"
    NUMBER = "NUMBER"
    FLOAT = "FLOAT"
    TEXT = "VARCHAR"
    BINARY = "BINARY"
    BOOLEAN = "BOOLEAN"
    DATE = "DATE"
    TIME = "TIME"
    TIMESTAMP_NTZ = "TIMESTAMP_NTZ"
    TIMESTAMP_LTZ = "TIMESTAMP_LTZ"
    TIMESTAMP_TZ = "TIMESTAMP_TZ"
    VARIANT = "VARIANT"
    OBJECT = "OBJECT"
    ARRAY = "ARRAY"


NUMERIC_KINDS = frozenset({Kind.NUMBER, Kind.FLOAT})
TIMESTAMP_KINDS = frozenset({Kind.TIMESTAMP_NTZ, Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ})
TEMPORAL_KINDS = TIMESTAMP_KINDS | {Kind.DATE, Kind.TIME}
JSON_KINDS = frozenset({Kind.VARIANT, Kind.OBJECT, Kind.ARRAY})


class SqlType(Struct, frozen=True):
    kind: Kind
    precision: int = 0
    """Digits of a NUMBER, or fractional-second digits of a time."""
    scale: int = 0
    length: int | None = None
    collation: str = ""
    integer: bool = False
    """Declared INT or the like, so clients get an integer and not a decimal."""
    narrow: bool = False
    """The values are known to fit a BIGINT, and DuckDB holds them as one."""
    nanos: bool = False
    """The times may need more than microseconds, and DuckDB holds the further digits beside them."""

    def __str__(self) -> str:
        if self.kind is Kind.NUMBER:
            return f"NUMBER({self.precision},{self.scale})"
        if self.kind is Kind.TEXT:
            return f"VARCHAR({self.length or DEFAULT_TEXT_LENGTH})"
        if self.kind is Kind.BINARY:
            return f"BINARY({self.length or DEFAULT_BINARY_LENGTH})"
        if self.kind in TIMESTAMP_KINDS or self.kind is Kind.TIME:
            return f"{self.kind}({self.precision})"
        return self.kind.value

    @property
    def allows_nanos(self) -> bool:
        return self.precision > MICROSECOND_DIGITS and (self.kind in TIMESTAMP_KINDS or self.kind is Kind.TIME)

    def widened(self) -> "SqlType":
        """The same type, held in the form that has room for all its values."""
        return replace(self, narrow=False, nanos=self.nanos or self.allows_nanos)

    def unbounded(self) -> "SqlType":
        """The widest type of this kind and scale."""
        if self.kind is Kind.NUMBER:
            return number(MAX_PRECISION, self.scale, integer=self.integer)
        return replace(self, length=None)


def number(precision: int = MAX_PRECISION, scale: int = 0, *, integer: bool = False) -> SqlType:
    precision = min(precision, MAX_PRECISION)
    whole = scale == 0
    return SqlType(
        Kind.NUMBER, precision, scale, integer=integer and whole, narrow=whole and precision <= BIGINT_DIGITS
    )


NULL = SqlType(Kind.NULL)
INT = number(integer=True)
"""A declared INT: 38 digits."""
BIGINT = number(BIGINT_DIGITS, integer=True)
"""What counts, lengths and positions are."""
FLOAT = SqlType(Kind.FLOAT)
TEXT = SqlType(Kind.TEXT)
BINARY = SqlType(Kind.BINARY)
BOOLEAN = SqlType(Kind.BOOLEAN)
DATE = SqlType(Kind.DATE)
TIME = SqlType(Kind.TIME, 9)
TIMESTAMP_NTZ = SqlType(Kind.TIMESTAMP_NTZ, 9)
TIMESTAMP_LTZ = SqlType(Kind.TIMESTAMP_LTZ, 9)
TIMESTAMP_TZ = SqlType(Kind.TIMESTAMP_TZ, 9)
VARIANT = SqlType(Kind.VARIANT)
OBJECT = SqlType(Kind.OBJECT)
ARRAY = SqlType(Kind.ARRAY)


class Value(NamedTuple):
    """A Python value with its SQL type: a variable, a bind or a constant."""

    value: Any
    type: SqlType


_SPELLINGS = {
    number(): "NUMBER, DECIMAL, DEC, NUMERIC",
    INT: "INT, INTEGER, BIGINT, SMALLINT, TINYINT, BYTEINT, INT2, INT4, INT8",
    FLOAT: "FLOAT, FLOAT4, FLOAT8, DOUBLE, DOUBLE PRECISION, REAL",
    TEXT: "VARCHAR, STRING, TEXT, VARCHAR2, NVARCHAR, NVARCHAR2, CHAR VARYING, NCHAR VARYING, CHARACTER VARYING",
    SqlType(Kind.TEXT, length=1): "CHAR, CHARACTER, NCHAR",
    BINARY: "BINARY, VARBINARY, BYTEA",
    BOOLEAN: "BOOLEAN, BOOL",
    DATE: "DATE",
    TIME: "TIME, TIME WITHOUT TIME ZONE",
    TIMESTAMP_NTZ: "TIMESTAMP, DATETIME, TIMESTAMP_NTZ, TIMESTAMPNTZ, TIMESTAMP WITHOUT TIME ZONE",
    TIMESTAMP_LTZ: "TIMESTAMP_LTZ, TIMESTAMPLTZ, TIMESTAMP WITH LOCAL TIME ZONE",
    TIMESTAMP_TZ: "TIMESTAMP_TZ, TIMESTAMPTZ, TIMESTAMP WITH TIME ZONE",
    VARIANT: "VARIANT, JSON, JSONB",
    OBJECT: "OBJECT",
    ARRAY: "ARRAY",
}
TYPES_BY_NAME = {name: type_ for type_, names in _SPELLINGS.items() for name in names.split(", ")}
_MISSING_TYPES = {"DECFLOAT", "FILE", "GEOGRAPHY", "GEOMETRY", "INTERVAL", "MAP", "UUID", "VECTOR"} - set(TYPES_BY_NAME)
"""Those that Snowflake has, and snowpond does not."""


def named_type(name: str, sizes: Sequence[int] = ()) -> SqlType:
    """The type that is written `name(sizes)`."""
    base = TYPES_BY_NAME.get(name)
    if name in _MISSING_TYPES:
        raise unsupported(f"The data type {name}")
    if base is None:
        raise SqlError(
            f"Unknown data type '{name}'", Condition.UNKNOWN_DATA_TYPE, hint=did_you_mean(name, TYPES_BY_NAME)
        )
    match base.kind, sizes:
        case _, []:
            return base
        case Kind.NUMBER, [precision, *rest] if not base.integer and len(rest) <= 1:
            scale = rest[0] if rest else 0
            if 1 <= precision <= MAX_PRECISION and 0 <= scale <= min(precision, MAX_PRECISION - 1):
                return number(precision, scale)
        case Kind.TEXT | Kind.BINARY, [length] if 1 <= length <= MAX_TEXT_LENGTH:
            return replace(base, length=length)
        case kind, [digits] if kind in TEMPORAL_KINDS - {Kind.DATE} and 0 <= digits <= 9:
            return replace(base, precision=digits)
        case Kind.FLOAT, [bits] if 1 <= bits <= 53:
            return base
    raise invalid(f"Invalid data type {name}({', '.join(map(str, sizes))})", Condition.INVALID_ARGUMENT)
