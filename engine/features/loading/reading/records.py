"""A record of a text file, and what can be wrong with one."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from snowpond.engine.base.errors import Condition, SqlError

LONGEST_RECORD = 32 * 2**20
"""In characters. It bounds the memory that reading takes."""


class Fault(NamedTuple):
    message: str
    condition: Condition = Condition.BAD_FILE_FORMAT
    field: int | None = None
    """Which of the record's fields is at fault, from 0."""
    at: int | None = None
    """Where in the record's text, if not at the start of that field."""


class Record(NamedTuple):
    line: int
    """On which it starts, from 1."""
    offset: int
    """Bytes of UTF-8 before it."""
    text: str
    value: Any
    """A list of fields in CSV, and the parsed value in JSON."""
    fault: Fault | None = None
    starts: Sequence[int] = ()
    """Where each field starts in the text, if that is more than a matter of adding up lengths."""


def too_long(line: int, hint: str) -> SqlError:
    message = f"The record that starts on line {line} is longer than {LONGEST_RECORD >> 20} MB"
    return SqlError(message, Condition.LIMIT_EXCEEDED, hint=hint)


def size_of(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
