"""Hexadecimal, Base64 and compression."""

import bz2
import re
import zlib

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BINARY, TEXT, Kind
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.conversions.text import decoded, encoded
from snowpond.engine.compiler.functions.conversions import is_trying
from snowpond.engine.compiler.functions.strings.operands import EMPTY, OCTETS, ONE, ZERO, checked
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_ALPHABET = "+/="
_METHOD = re.compile(r"(snappy|zlib|zstd|bz2)(?:\(([0-9]{1,2})\))?", re.IGNORECASE)


@function("HEX_ENCODE", OCTETS, BIGINT)
def hex_encode(call: Call, value: BoundExpr, case: BoundExpr = ONE) -> BoundExpr:
    either = "CASE $2 WHEN 1 THEN hex($1) WHEN 0 THEN lower(hex($1)) END"
    return BoundExpr(sql.template(either, value.tree, checked(case, 0, 1, "the case must be 0 or 1")), TEXT)


@function("HEX_DECODE_BINARY, HEX_DECODE_STRING, TRY_HEX_DECODE_BINARY, TRY_HEX_DECODE_STRING", TEXT)
def hex_decode(call: Call, text: BoundExpr) -> BoundExpr:
    return _as_named(call, decoded(text.tree, "HEX", is_trying(call)))


@function("BASE64_ENCODE", OCTETS, ANY, TEXT)
def base64_encode(
    call: Call, value: BoundExpr, max_line_length: BoundExpr = ZERO, alphabet: BoundExpr = EMPTY
) -> BoundExpr:
    if max_line_length.kind is Kind.TEXT and alphabet is EMPTY:
        max_line_length, alphabet = ZERO, max_line_length
    text = encoded(value.tree, "BASE64")
    if alphabet is not EMPTY:
        text = sql.call("translate", text, _ALPHABET, _last_letters(call, alphabet))
    if max_line_length.literal != 0:
        text = call.python(_in_lines, text, call.cast(max_line_length, BIGINT).tree)
    return BoundExpr(text, TEXT)


@function("BASE64_DECODE_BINARY, BASE64_DECODE_STRING, TRY_BASE64_DECODE_BINARY, TRY_BASE64_DECODE_STRING", TEXT)
def base64_decode(call: Call, text: BoundExpr, alphabet: BoundExpr = EMPTY) -> BoundExpr:
    usual = (
        text.tree if alphabet is EMPTY else sql.call("translate", text.tree, _last_letters(call, alphabet), _ALPHABET)
    )
    return _as_named(call, decoded(usual, "BASE64", is_trying(call)))


@function("COMPRESS", OCTETS, TEXT)
def compress(call: Call, value: BoundExpr, method: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_compress, value.tree, method.tree), BINARY)


@function("DECOMPRESS_BINARY, DECOMPRESS_STRING", BINARY, TEXT)
def decompress(call: Call, value: BoundExpr, method: BoundExpr) -> BoundExpr:
    return _as_named(call, call.python(_decompress, value.tree, method.tree))


def _as_named(call: Call, octets: sql.Tree) -> BoundExpr:
    """BINARY or VARCHAR, as the function's name says."""
    if call.name.endswith("_BINARY"):
        return BoundExpr(octets, BINARY)
    return BoundExpr(encoded(octets, "UTF-8", is_trying(call)), TEXT)


def _last_letters(call: Call, alphabet: BoundExpr) -> str | None:
    given: str | None = call.constant(alphabet)
    if given is None:
        return None
    letters = given + _ALPHABET[len(given) :]
    if (
        len(letters) != len(set(letters))
        or len(letters) > len(_ALPHABET)
        or not letters.isascii()
        or any(map(str.isalnum, letters))
    ):
        raise invalid(f"Invalid Base64 alphabet '{given}'", Condition.INVALID_ARGUMENT)
    return letters


@callback("VARCHAR", "BIGINT", returns="VARCHAR")
def _in_lines(text: str, width: int) -> str:
    return "\n".join(text[start : start + width] for start in range(0, len(text), width)) if width > 0 else text


@callback("BLOB", "VARCHAR", returns="BLOB")
def _compress(octets: bytes, method: str) -> bytes:
    name, level = _method(method)
    if name == "zlib":
        return zlib.compress(octets, min(level, 9) or -1)
    if name == "bz2":
        return bz2.compress(octets, min(level, 9) or 9)
    import pyarrow as pa

    return bytes(pa.Codec(name, level if level and name == "zstd" else None).compress(octets, asbytes=True))


@callback("BLOB", "VARCHAR", returns="BLOB")
def _decompress(octets: bytes, method: str) -> bytes:
    name, _ = _method(method)
    try:
        if name in ("zlib", "bz2"):
            return zlib.decompress(octets) if name == "zlib" else bz2.decompress(octets)
        import pyarrow as pa

        if name == "zstd":
            return bytes(pa.CompressedInputStream(pa.BufferReader(octets), name).read())
        return bytes(pa.decompress(octets, _snappy_size(octets), name, asbytes=True))
    except (OSError, ValueError, zlib.error):
        raise invalid(f"Can't decompress data: it is not valid {name.upper()}", Condition.DATA_EXCEPTION) from None


def _method(text: str) -> tuple[str, int]:
    if not (match := _METHOD.fullmatch(text)):
        raise invalid(f"Unknown compression method '{text}'", Condition.INVALID_ARGUMENT)
    return match[1].lower(), int(match[2] or 0)


def _snappy_size(octets: bytes) -> int:
    """Snappy starts with the original size, seven bits to a byte."""
    size = 0
    for index, octet in enumerate(octets[:4]):
        size |= (octet & 0x7F) << (7 * index)
        if octet < 0x80:
            return size
    raise ValueError("no size")
