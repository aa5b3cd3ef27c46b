"""One value in PostgreSQL's text format."""

from collections.abc import Callable
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from snowpond.engine.types import Kind, SqlType

_SPECIAL_FLOATS = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}


def text_writer(type_: SqlType, zone: str) -> Callable[[Any], str]:
    """`zone` is the session's, in which a TIMESTAMP_LTZ is shown."""
    if type_.kind is Kind.TIMESTAMP_LTZ:
        local = ZoneInfo(zone)
        return lambda instant: _with_offset(instant.astimezone(local))
    if type_.kind is Kind.NUMBER and type_.scale:
        return f"{{:.{type_.scale}f}}".format
    return _WRITERS.get(type_.kind, str)


def float_text(value: float) -> str:
    """The shortest digits that read back as `value`, with an exponent below 1e-4 and from 1e15."""
    text = repr(value)
    if 1e15 <= abs(value) < 1e16:  # Python goes on to 1e16 without one
        digits = text.lstrip("-").replace(".", "").rstrip("0")
        return f"{value:.{len(digits) - 1}e}"
    return _SPECIAL_FLOATS.get(text) or text.removesuffix(".0")


def _clock(value: time | datetime) -> str:
    return str(value).rstrip("0") if value.microsecond else str(value)


def _with_offset(value: datetime) -> str:
    offset = f"{value:%z}"
    parts = [offset[:3], offset[3:5], offset[5:7]]
    return _clock(value.replace(tzinfo=None)) + ":".join(filter(None, parts)).removesuffix(":00")


_WRITERS: dict[Kind, Callable[[Any], str]] = {
    Kind.FLOAT: float_text,
    Kind.BINARY: lambda data: f"\\x{data.hex()}",
    Kind.BOOLEAN: lambda truth: "t" if truth else "f",
    Kind.TIME: _clock,
    Kind.TIMESTAMP_NTZ: _clock,
    Kind.TIMESTAMP_TZ: _with_offset,
}
