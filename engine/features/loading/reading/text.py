"""A file's bytes as text, by its COMPRESSION and ENCODING."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.loading import compression
from snowpond.engine.features.loading.formats.options import AUTO, Format
from snowpond.engine.features.loading.reading.records import Fault

_MARKING = "snowpond.mark"
_FIRST_MARK = 0xDC00
_MARKS = re.compile("[\udc00-\udcff]")
"""A byte that the encoding has no character for is kept as one of these, so that only its record is lost."""
_BYTE_ORDER_MARK = "\ufeff"


def compression_of(path: Path, format_: Format) -> str:
    found = compression.detect(path)
    if found == "PARQUET":
        message = f"A Parquet file cannot be read as {format_.type}"
        raise SqlError(message, Condition.BAD_FILE_FORMAT, hint="Set FILE_FORMAT = (TYPE = PARQUET).")
    return found if format_.compression == AUTO else format_.compression


def decoded(path: Path, format_: Format) -> Iterator[str]:
    """The text, in pieces."""
    pieces = filter(None, compression.unpacked(path, compression_of(path, format_)))
    first, codec = next(pieces, b""), format_.codec
    if codec in ("utf-16", "utf-32"):
        codec += "-le" if first.startswith(codecs.BOM_LE) else "-be"
    elif first.startswith(codecs.BOM_UTF8) and format_.skip_byte_order_mark:
        first = first.removeprefix(codecs.BOM_UTF8)
    replaces = format_.replace_invalid_characters or format_.ignore_utf8_errors
    texts = codecs.iterdecode(chain([first], pieces), codec, "replace" if replaces else _MARKING)
    start = next(texts, "")
    yield start.removeprefix(_BYTE_ORDER_MARK) if format_.skip_byte_order_mark else start
    yield from texts


def encoding_fault(text: str, format_: Format) -> Fault | None:
    if text.isascii() or not (mark := _MARKS.search(text)):
        return None
    shown = legible(text[max(mark.start() - 20, 0) : mark.end() + 20])
    message = f"Invalid {format_.encoding.upper()} detected in string '{shown}'"
    return Fault(message, Condition.INVALID_CHARACTERS_IN_FILE, at=mark.start())


def legible(text: str) -> str:
    """`text` as a message can hold it."""
    return _MARKS.sub(lambda mark: f"0x{ord(mark[0]) - _FIRST_MARK:02X}", text).replace("\0", "0x00")


def _mark(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(_FIRST_MARK + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_MARKING, _mark)
