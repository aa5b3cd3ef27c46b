"""A parameter's bytes as a typed value of the engine's. It is never spliced into SQL."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from struct import error as StructError
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import msgspec
from sqlglot import exp

from snowpond.engine.base import types
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import JSON_KINDS, TEMPORAL_KINDS, Kind, SqlType, Value
from snowpond.engine.compiler.binder.planning import evaluate
from snowpond.engine.duck import nanoseconds
from snowpond.engine.features.postgres.values import binary, text
from snowpond.engine.features.postgres.values import types as wire
from snowpond.engine.features.postgres.values.fields import Fields, decoded
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.trees import stored_expression

UNDECLARED = frozenset({0, 705})
_JSON = msgspec.json.Encoder(decimal_format="number")
_ANY_NUMBER = types.number(types.BIGINT_DIGITS)


class Input(NamedTuple):
    """One of PostgreSQL's types, as a client may send it. A reader raises ValueError or the like."""

    type: SqlType
    array_oid: int
    read_text: Callable[[str], Any] = str
    read_binary: Callable[[bytes], Any] = decoded


INPUTS = {
    wire.BOOL.oid: Input(types.BOOLEAN, 1000, text.read_boolean, binary.read_boolean),
    wire.BYTEA.oid: Input(types.BINARY, 1001, text.read_bytea, bytes),
    wire.INT8.oid: Input(types.BIGINT, 1016, Decimal, binary.read_integer),
    wire.NUMERIC.oid: Input(_ANY_NUMBER, 1231, Decimal, binary.read_numeric),
    wire.FLOAT8.oid: Input(types.FLOAT, 1022, float, binary.read_float),
    wire.TEXT.oid: Input(types.TEXT, 1009),
    wire.VARCHAR.oid: Input(types.TEXT, 1015),
    wire.JSON.oid: Input(types.VARIANT, 199),
    wire.DATE.oid: Input(types.DATE, 1182, lambda t: date.fromisoformat(t.partition(" ")[0]), binary.read_date),
    wire.TIME.oid: Input(types.TIME, 1183, time.fromisoformat, binary.read_time),
    wire.TIMESTAMP.oid: Input(types.TIMESTAMP_NTZ, 1115, datetime.fromisoformat, binary.read_timestamp),
    wire.TIMESTAMPTZ.oid: Input(types.TIMESTAMP_LTZ, 1185, datetime.fromisoformat, binary.read_instant),
    18: Input(types.TEXT, 1002),  # "char"
    19: Input(types.TEXT, 1003),  # name
    21: Input(types.BIGINT, 1005, Decimal, binary.read_integer),  # int2
    23: Input(types.BIGINT, 1007, Decimal, binary.read_integer),  # int4
    26: Input(types.BIGINT, 1028, Decimal, int.from_bytes),  # oid
    700: Input(types.FLOAT, 1021, float, binary.read_float),  # float4
    1042: Input(types.TEXT, 1014),  # bpchar
    2950: Input(types.TEXT, 2951, lambda t: str(UUID(t)), lambda data: str(UUID(bytes=data))),  # uuid
    3802: Input(types.VARIANT, 3807, str, lambda data: decoded(data.removeprefix(b"\x01"))),  # jsonb
}
_ELEMENTS = {element.array_oid: element for element in INPUTS.values()}
_REFUSED_NAMES = {790: "money", 869: "inet", 1186: "interval", 1266: "timetz"}


class ArrayParameter(SqlType, frozen=True):
    """The use of a parameter as one of PostgreSQL's arrays, which a driver must be told to send."""

    oid: int = 0

    @classmethod
    def of(cls, element_oid: int) -> "ArrayParameter":
        return cls(Kind.ARRAY, oid=INPUTS[element_oid].array_oid)


class Slot(NamedTuple):
    """A parameter of a prepared statement: the type that the client sends, and the type that it is bound as."""

    oid: int
    type: SqlType
    is_searched: bool = False
    """It is an array to look in, whose elements are cast where they are compared. So a date can go in as text."""

    @classmethod
    def declared(cls, oid: int) -> "Slot":
        if oid not in INPUTS and oid not in _ELEMENTS:
            raise unsupported(f"A parameter of PostgreSQL's type {_REFUSED_NAMES.get(oid, oid)}")
        return cls(oid, INPUTS[oid].type if oid in INPUTS else types.ARRAY)

    @classmethod
    def used_as(cls, type_: SqlType) -> "Slot":
        """Only the kind is kept: a value is not rounded or cut to fit what it is compared with."""
        if isinstance(type_, ArrayParameter):
            return cls(type_.oid, types.ARRAY, is_searched=True)
        type_ = types.TEXT if type_.units else type_.carrier
        if type_.kind in JSON_KINDS | {Kind.TIMESTAMP_TZ}:
            return cls(wire.wire_type(type_).oid, SqlType(type_.kind, type_.precision))
        return cls.declared(wire.wire_type(type_.unbounded()).oid)

    def read(self, session: Session, data: bytes | None, is_binary: bool) -> Value:
        if data is None:
            return Value(None, self.type)
        if self.type.kind in TEMPORAL_KINDS and not is_binary:
            return self._temporal(session, decoded(data))
        value = self.plain(data, is_binary)
        if self.type.kind is Kind.NUMBER:
            return _number(Decimal(value), integer=self.type.integer)
        if self.type.kind in JSON_KINDS:
            return _computed(session, stored_expression("PARSE_JSON(:1)"), value, self.type)
        return Value(value, self.type)

    def plain(self, data: bytes, is_binary: bool) -> Any:
        """The Python value, unchecked against the engine's types. An array is JSON text."""
        try:
            if element := _ELEMENTS.get(self.oid):
                if self.is_searched and element.type.kind in TEMPORAL_KINDS:
                    element = element._replace(type=types.TEXT, read_text=str)
                values = _binary_array(data, element) if is_binary else _text_array(decoded(data), element)
                return _JSON.encode(values).decode()
            if self.type.kind is Kind.ARRAY and data.startswith(b"{"):  # psycopg's list of strings
                return _JSON.encode(text.read_array(decoded(data))).decode()
            return INPUTS[self.oid].read_binary(data) if is_binary else INPUTS[self.oid].read_text(decoded(data))
        except (ValueError, ArithmeticError, StructError):
            shown = f"0x{data[:40].hex()}" if is_binary else f"'{data[:200].decode(errors='replace')}'"
            raise invalid(f"{shown} is not a valid {self.type.kind} value", Condition.INVALID_TEXT) from None

    def _temporal(self, session: Session, written: str) -> Value:
        with suppress(ValueError):
            # To Snowflake, digits alone are a number of seconds. Python would drop nanoseconds.
            if not (written.isdecimal() or re.search(nanoseconds.IN_TEXT, written)):
                value = INPUTS[self.oid].read_text(written)
                if self.oid != wire.TIMESTAMPTZ.oid:
                    return Value(value if self.type.kind is Kind.DATE else value.replace(tzinfo=None), self.type)
                zone = value.tzinfo or ZoneInfo(session.parameters["TIMEZONE"])
                return Value(value.replace(tzinfo=zone), self.type)
        return _computed(session, stored_expression(":1"), written, self.type)


def _computed(session: Session, node: exp.Expr, argument: str, type_: SqlType) -> Value:
    return evaluate(session, node, Binds([Value(argument, types.TEXT)]), type_)


def _number(value: Decimal, *, integer: bool) -> Value:
    """Few distinct types come of this, so that one plan serves most values."""
    exponent = value.as_tuple().exponent
    if isinstance(exponent, int):
        scale, digits = max(-exponent, 0), max(value.adjusted() + 1, 1) if value else 1
        if digits + scale <= types.MAX_PRECISION:
            precision = types.BIGINT_DIGITS if digits + scale <= types.BIGINT_DIGITS else types.MAX_PRECISION
            return Value(value if scale else int(value), types.number(precision, scale, integer=integer))
    raise invalid(f"Numeric value '{str(value)[:200]}' is out of range for NUMBER", Condition.OUT_OF_RANGE)


def _text_array(written: str, element: Input) -> list[Any]:
    return [None if item is None else _as_json(element.read_text(item), element) for item in text.read_array(written)]


def _binary_array(data: bytes, element: Input) -> list[Any]:
    fields = Fields(data)
    dimensions, _, _ = fields.signed(4), fields.signed(4), fields.unsigned(4)
    if dimensions not in (0, 1):
        raise unsupported("An array parameter of several dimensions")
    size, _ = (fields.signed(4), fields.signed(4)) if dimensions else (0, 0)
    items = [fields.value() for _ in range(size)]
    fields.end()
    return [None if item is None else _as_json(element.read_binary(item), element) for item in items]


def _as_json(value: Any, element: Input) -> Any:
    if element.type.kind in TEMPORAL_KINDS | {Kind.BINARY}:
        raise unsupported(f"An array parameter of {element.type.kind} values")
    if element.type.kind is Kind.FLOAT:
        return msgspec.Raw(text.float_text(value))
    return msgspec.Raw(value) if element.type.kind is Kind.VARIANT else value
