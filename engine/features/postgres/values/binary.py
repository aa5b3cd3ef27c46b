"""One value in PostgreSQL's binary format, in both directions."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from struct import Struct, pack, unpack
from typing import Any, Self

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import SqlType
from snowpond.engine.features.postgres.values import types as wire
from snowpond.engine.features.postgres.values.text import text_writer

EPOCH = datetime(2000, 1, 1)
_EPOCH_UTC = EPOCH.replace(tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_INT4, _INT8, _NUMERIC_HEADER = Struct("!i"), Struct("!q"), Struct("!HhHH")
_NEGATIVE = 0x4000
_GROUP = 10_000  # a numeric's digits go four at a time


class Encoded(str):
    """A value of a type that only PostgreSQL has: its text, which also knows its binary form."""

    binary: bytes

    @classmethod
    def of(cls, text: str, binary: bytes) -> Self:
        encoded = cls(text)
        encoded.binary = binary
        return encoded


def binary_writer(type_: SqlType, zone: str, sent_as: wire.WireType) -> Callable[[Any], bytes]:
    if sent_as == wire.NUMERIC:
        return lambda value: _numeric(value, type_.scale)
    if writer := _WRITERS.get(sent_as) or _NARROW_WRITERS.get(sent_as.name):
        return writer
    write = text_writer(type_, zone)
    return lambda value: value.binary if isinstance(value, Encoded) else write(value).encode()


def read_boolean(data: bytes) -> bool:
    return bool(unpack("!?", data)[0])


def read_integer(data: bytes) -> int:
    """Of any width, since every integer column is `int8` here, whatever a client declared it as."""
    if len(data) not in (2, 4, 8):
        raise ValueError
    return int.from_bytes(data, signed=True)


def read_float(data: bytes) -> float:
    return float(unpack("!f" if len(data) == 4 else "!d", data)[0])


def read_numeric(data: bytes) -> Decimal:
    count, weight, sign, scale = _NUMERIC_HEADER.unpack_from(data)
    groups = unpack(f"!{count}H", data[_NUMERIC_HEADER.size :])
    if sign not in (0, _NEGATIVE):
        return Decimal("NaN")
    if any(group >= _GROUP for group in groups):
        raise ValueError
    size = max(4 * (weight + 1) + scale, 0)
    digits = "".join(f"{group:04}" for group in groups).ljust(size, "0")[:size]
    return Decimal(f"{'-' if sign else ''}0{digits}e-{scale}")


def read_date(data: bytes) -> date:
    return EPOCH.date() + timedelta(days=_INT4.unpack(data)[0])


def read_timestamp(data: bytes) -> datetime:
    return EPOCH + timedelta(microseconds=_INT8.unpack(data)[0])


def read_instant(data: bytes) -> datetime:
    return read_timestamp(data).replace(tzinfo=UTC)


def read_time(data: bytes) -> time:
    moment = read_timestamp(data)
    if moment.date() != EPOCH.date():
        raise ValueError
    return moment.time()


def _integer(value: int) -> bytes:
    if not -(2**63) <= value < 2**63:
        hint = "Cast it to NUMBER, or ask for results in text format."
        raise SqlError(
            f"The integer {value} is out of range for int8 in binary format", Condition.OUT_OF_RANGE, hint=hint
        )
    return _INT8.pack(int(value))


def _numeric(value: int | Decimal, scale: int) -> bytes:
    fraction_groups = -(-scale // 4)
    numerator, denominator = value.as_integer_ratio()
    rest = abs(numerator) * _GROUP**fraction_groups // denominator
    groups: list[int] = []
    weight = -1 - fraction_groups
    while rest:
        rest, group = divmod(rest, _GROUP)
        weight += 1
        if group or groups:
            groups.append(group)
    sign = _NEGATIVE if numerator < 0 else 0
    return pack(f"!HhHH{len(groups)}H", len(groups), weight if groups else 0, sign, scale, *reversed(groups))


def _timestamp(value: datetime) -> bytes:
    return _INT8.pack((value - EPOCH) // _MICROSECOND)


_NARROW_WRITERS: dict[str, Callable[[Any], bytes]] = {
    name: Struct(f"!{code}").pack
    for name, code in {"int2": "h", "int4": "i", "oid": "I", "xid": "I", "float4": "f"}.items()
}
_WRITERS: dict[wire.WireType, Callable[[Any], bytes]] = {
    wire.BOOL: Struct("!?").pack,
    wire.BYTEA: bytes,
    wire.INT8: _integer,
    wire.FLOAT8: Struct("!d").pack,
    wire.DATE: lambda day: _INT4.pack((day - EPOCH.date()).days),
    wire.TIME: lambda clock: _timestamp(datetime.combine(EPOCH, clock)),
    wire.TIMESTAMP: _timestamp,
    wire.TIMESTAMPTZ: lambda instant: _INT8.pack((instant - _EPOCH_UTC) // _MICROSECOND),
}
