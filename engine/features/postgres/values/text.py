"""One value in PostgreSQL's text format, in both directions."""

import re
from collections.abc import Callable, Iterable
from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from snowpond.engine.base.types import JSON_KINDS, Kind, SqlType
from snowpond.engine.duck.tags import plain_json

_SPECIAL_FLOATS = {"inf": "Infinity", "-inf": "-Infinity", "nan": "NaN"}

_TRUTHS = {
    **dict.fromkeys(("t", "true", "y", "yes", "on", "1"), True),
    **dict.fromkeys(("f", "false", "n", "no", "off", "0"), False),
}
_HEX_BYTEA = re.compile(r"\\\\?x([0-9A-Fa-f\s]*)")
_BYTEA_ESCAPE = re.compile(rb"\\(\\|[0-3][0-7]{2})?")
_ARRAY_ELEMENT = re.compile(r'\s*+(?:"((?:[^"\\]|\\.)*+)"\s*+|((?:[^{}",\\]|\\.)++))(?:,(?!\Z)|\Z)', re.DOTALL)
_NEEDS_QUOTES = re.compile(r'\A(null)?\Z|[{},"\\\s]', re.IGNORECASE)
_ESCAPED = re.compile(r"\\(.)", re.DOTALL)


def text_writer(type_: SqlType, zone: str) -> Callable[[Any], str]:
    """`zone` is the session's, in which a TIMESTAMP_LTZ is shown."""
    if type_.kind is Kind.TIMESTAMP_LTZ:
        local = ZoneInfo(zone)
        return lambda instant: _with_offset(instant.astimezone(local))
    if type_.kind is Kind.NUMBER and type_.scale:
        return f"{{:.{type_.scale}f}}".format
    return _WRITERS.get(type_.carrier.kind, str)


def float_text(value: float) -> str:
    """The shortest digits that read back as `value`, with an exponent below 1e-4 and from 1e15."""
    text = repr(value)
    if 1e15 <= abs(value) < 1e16:  # Python goes on to 1e16 without one
        digits = text.lstrip("-").replace(".", "").rstrip("0")
        return f"{value:.{len(digits) - 1}e}"
    return _SPECIAL_FLOATS.get(text) or text.removesuffix(".0")


def read_boolean(text: str) -> bool:
    if (truth := _TRUTHS.get(text.strip().lower())) is None:
        raise ValueError
    return truth


def read_bytea(text: str) -> bytes:
    """psycopg doubles the backslash of `\\x` whenever strings have escapes, even outside SQL."""
    if found := _HEX_BYTEA.fullmatch(text):
        return bytes.fromhex(found[1])
    return _BYTEA_ESCAPE.sub(
        lambda found: b"\\" if found[1] == b"\\" else bytes([int(found[1] or b"", 8)]), text.encode()
    )


def read_array(text: str) -> list[str | None]:
    """The elements of an array of one dimension, such as `{a,"b c",NULL}`."""
    if not (text.startswith("{") and text.endswith("}")):
        raise ValueError
    elements: list[str | None] = []
    inside, offset = text[1:-1].strip(), 0
    while offset < len(inside):
        if not (found := _ARRAY_ELEMENT.match(inside, offset)):
            raise ValueError
        bare, offset = (found[2] or "").strip(), found.end()
        elements.append(None if bare.upper() == "NULL" else _ESCAPED.sub(r"\1", bare or found[1] or ""))
    return elements


def array_text(elements: Iterable[str | None]) -> str:
    def item(text: str) -> str:
        return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"' if _NEEDS_QUOTES.search(text) else text

    return "{" + ",".join("NULL" if text is None else item(text) for text in elements) + "}"


def _clock(value: time | datetime) -> str:
    return str(value).rstrip("0") if value.microsecond else str(value)


def _with_offset(value: datetime) -> str:
    offset = f"{value:%z}"
    parts = [offset[:3], offset[3:5], offset[5:7]]
    return _clock(value.replace(tzinfo=None)) + ":".join(filter(None, parts)).removesuffix(":00")


_WRITERS: dict[Kind, Callable[[Any], str]] = {
    **dict.fromkeys(JSON_KINDS, plain_json),
    Kind.FLOAT: float_text,
    Kind.BINARY: lambda data: f"\\x{data.hex()}",
    Kind.BOOLEAN: lambda truth: "t" if truth else "f",
    Kind.TIME: _clock,
    Kind.TIMESTAMP_NTZ: _clock,
    Kind.TIMESTAMP_TZ: _with_offset,
}
