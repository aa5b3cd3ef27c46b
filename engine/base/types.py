"""Snowflake's data types, and the Python values that stand for them.

NUMBER is `int` at scale 0 and `Decimal` otherwise. TIMESTAMP_LTZ and _TZ are aware datetimes. VARIANT, OBJECT and ARRAY
are JSON text in its stored form. `moments.py` has the times that need nanoseconds. A type that has a
`carrier` has the values of that one. The rest are the obvious ones.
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
MAX_VECTOR_SIZE = 4096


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
    UUID = "UUID"
    STRUCTURED_ARRAY = "STRUCTURED_ARRAY"
    STRUCTURED_OBJECT = "STRUCTURED_OBJECT"
    MAP = "MAP"
    VECTOR = "VECTOR"
    INTERVAL_YEAR_MONTH = "INTERVAL_YEAR_MONTH"
    INTERVAL_DAY_TIME = "INTERVAL_DAY_TIME"


NUMERIC_KINDS = frozenset({Kind.NUMBER, Kind.FLOAT})
TIMESTAMP_KINDS = frozenset({Kind.TIMESTAMP_NTZ, Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ})
TEMPORAL_KINDS = TIMESTAMP_KINDS | {Kind.DATE, Kind.TIME}
JSON_KINDS = frozenset({Kind.VARIANT, Kind.OBJECT, Kind.ARRAY})
STRUCTURED_KINDS = frozenset({Kind.STRUCTURED_ARRAY, Kind.STRUCTURED_OBJECT, Kind.MAP})
INTERVAL_KINDS = frozenset({Kind.INTERVAL_YEAR_MONTH, Kind.INTERVAL_DAY_TIME})
VARIANT_KINDS = frozenset(Kind) - STRUCTURED_KINDS - INTERVAL_KINDS - {Kind.VECTOR}
"""Those that a VARIANT can hold."""


class Member(Struct, frozen=True):
    """The elements of a structured ARRAY or a VECTOR, the keys or the values of a MAP, or a field of an OBJECT."""

    type: "SqlType"
    name: str = ""
    not_null: bool = False

    def __str__(self) -> str:
        name = self.name if not self.name or self.name.isidentifier() else '"' + self.name.replace('"', '""') + '"'
        type_ = "VARCHAR" if self.type.kind is Kind.TEXT and not self.type.length else self.type
        return f"{name} {type_}{' NOT NULL' * self.not_null}".lstrip()


class SqlType(Struct, frozen=True):
    kind: Kind
    precision: int = 0
    """Digits of a NUMBER or of an interval's first unit, fractional-second digits of a time, or a VECTOR's size."""
    scale: int = 0
    length: int | None = None
    collation: str = ""
    integer: bool = False
    """Declared INT or the like, so clients get an integer and not a decimal."""
    narrow: bool = False
    """The values are known to fit a BIGINT, and DuckDB holds them as one."""
    nanos: bool = False
    """The times may need more than microseconds, and DuckDB holds the further digits beside them."""
    members: tuple[Member, ...] = ()
    units: tuple[str, ...] = ()
    """An interval's, from the largest: DAY TO MINUTE has three."""

    def __str__(self) -> str:
        if self.kind in STRUCTURED_KINDS:
            return f"{self.name}({', '.join(map(str, self.members))})"
        if self.kind is Kind.VECTOR:
            return f"VECTOR({'FLOAT' if self.element.kind is Kind.FLOAT else 'INT'}, {self.precision})"
        if self.units == ("SECOND",):
            return f"INTERVAL SECOND({self.precision},{self.scale})"
        if self.units:
            last = f"SECOND({self.scale})" if self.units[-1] == "SECOND" else self.units[-1]
            return f"INTERVAL {self.units[0]}({self.precision})" + f" TO {last}" * (len(self.units) > 1)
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
    def name(self) -> str:
        """Without sizes or members."""
        if self.units:
            return "INTERVAL " + " TO ".join(dict.fromkeys((self.units[0], self.units[-1])))
        return self.kind.removeprefix("STRUCTURED_")

    @property
    def signature(self) -> str:
        """What tells one overload of a routine from another."""
        return str(self) if self.members else self.name

    @property
    def element(self) -> "SqlType":
        """The type of an ARRAY's or a VECTOR's elements, or of a MAP's values."""
        return self.members[-1].type

    @property
    def carrier(self) -> "SqlType":
        """The plain type whose values stand for this one's, in DuckDB, in Python and in a client. Most are their own.

        An interval is a count of months or of nanoseconds.
        """
        return _CARRIERS.get(self.kind, self)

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
UUID = SqlType(Kind.UUID)
YEAR_TO_MONTH = SqlType(Kind.INTERVAL_YEAR_MONTH, 9, units=("YEAR", "MONTH"))
DAY_TO_SECOND = SqlType(Kind.INTERVAL_DAY_TIME, 9, 9, units=("DAY", "HOUR", "MINUTE", "SECOND"))
WIDEST_INTERVALS = {each.kind: each for each in (YEAR_TO_MONTH, DAY_TO_SECOND)}
INTERVAL_UNITS = YEAR_TO_MONTH.units + DAY_TO_SECOND.units
_CARRIERS = {
    Kind.UUID: SqlType(Kind.TEXT, length=36),
    **dict.fromkeys((Kind.STRUCTURED_ARRAY, Kind.VECTOR), ARRAY),
    **dict.fromkeys((Kind.STRUCTURED_OBJECT, Kind.MAP), OBJECT),
    **dict.fromkeys(INTERVAL_KINDS, number()),
}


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
    UUID: "UUID",
}
TYPES_BY_NAME = {name: type_ for type_, names in _SPELLINGS.items() for name in names.split(", ")}
_MISSING_TYPES = {"DECFLOAT", "FILE", "GEOGRAPHY", "GEOMETRY", "PERIOD"}
"""Those that Snowflake has, and snowpond does not."""


def named_type(name: str, sizes: Sequence[int] = ()) -> SqlType:
    """The type that is written `name(sizes)`."""
    base = TYPES_BY_NAME.get(name)
    if name in _MISSING_TYPES:
        raise unsupported(f"The data type {name}")
    if name in ("INTERVAL", "MAP", "VECTOR"):
        raise unsupported(
            f"The data type {name} alone", "Write it like INTERVAL DAY, MAP(TEXT, INT) or VECTOR(INT, 3)."
        )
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


def structured_type(kind: Kind, *members: Member) -> SqlType:
    type_ = SqlType(kind, members=tuple(replace(each, type=replace(each.type, nanos=False)) for each in members))
    if any(each.type.kind not in (VARIANT_KINDS | STRUCTURED_KINDS) - {Kind.NULL} for each in members):
        problem = "a member cannot be a VECTOR, an interval or an untyped NULL"
    elif kind is Kind.STRUCTURED_OBJECT and len({each.name for each in members}) < len(members):
        problem = "a field is named twice"
    elif kind is Kind.MAP and (members[0].type.kind not in (Kind.TEXT, Kind.NUMBER) or members[0].type.scale):
        problem = "a key must be a VARCHAR, or a NUMBER with the scale 0"
    else:
        return type_
    raise invalid(f"Invalid data type {type_}: {problem}", Condition.INVALID_ARGUMENT)


def vector_type(element: SqlType, size: int) -> SqlType:
    if element not in (INT, FLOAT) or not 1 <= size <= MAX_VECTOR_SIZE:
        message = f"Invalid data type: a VECTOR has from 1 to {MAX_VECTOR_SIZE} elements, of type INT or FLOAT"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    return SqlType(Kind.VECTOR, size, members=(Member(element),))


def interval_type(first: tuple[str, Sequence[int]], last: tuple[str, Sequence[int]] | None = None) -> SqlType:
    """The type that is written `INTERVAL first TO last`, where each is a unit and its sizes."""
    (start, leading), (end, trailing) = first, last or (first[0], first[1][1:])
    precision, scale = next(iter(leading), 9), next(iter(trailing), 9 if end == "SECOND" else 0)
    has_few_sizes = len(leading) <= (1 if last else 2) and len(trailing) <= (end == "SECOND")
    for widest in WIDEST_INTERVALS.values():
        if {start, end} <= set(widest.units) and has_few_sizes and 1 <= precision <= 9 and 0 <= scale <= 9:
            units = widest.units[widest.units.index(start) : widest.units.index(end) + 1]
            if len(units) > bool(last):
                return SqlType(widest.kind, precision, scale, units=units)
    raise invalid(f"Invalid data type INTERVAL {start}{f' TO {end}' * bool(last)}", Condition.INVALID_ARGUMENT)
