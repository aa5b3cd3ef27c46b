"""Turns DuckDB's errors into ours, without a word of the SQL that we generated."""

import logging
import re

import duckdb

from snowpond.engine.errors import SqlError, State

MARK = "<snowpond>"
"""Starts a message of our own that travels through DuckDB. A SQLSTATE and the text follow."""

_log = logging.getLogger(__name__)
_BY_WORDS = (
    ("No space left on device", State.DISK_FULL, "The disk is full, so the statement changed nothing"),
    ("by zero", State.DIVISION_BY_ZERO, "Division by zero"),
    ("More than one row returned", State.CARDINALITY, "Single-row subquery returns more than one row"),
    ("Overflow in", State.OUT_OF_RANGE, "Number out of representable range"),
    ("expression depth", State.TOO_COMPLEX, "The statement is nested too deeply"),
    ("Interrupted", State.CANCELLED, "SQL execution canceled"),
    ("Out of Memory", State.OUT_OF_MEMORY, "The statement needs more memory than --memory-limit allows"),
)
_NO_NUMBER = re.compile(r"""Could not convert string ["'](.*)["'] to (DECIMAL|DOUBLE)""", re.DOTALL)
_NUMERAL = re.compile(r"\s*[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?\s*")
_TOO_LARGE = re.compile(
    r'(?:Could not cast value|Casting value|Failed to cast decimal value|Type \w+ with value) "?([-+\w.]+)'
)
_BY_PREFIX = {
    "Conversion Error": State.INVALID_TEXT,
    "Out of Range Error": State.OUT_OF_RANGE,
    "Invalid Input Error": State.INVALID_ARGUMENT,
    "IO Error": State.IO_ERROR,
    "Permission Error": State.ACCESS_DENIED,
}


def translated(error: Exception) -> SqlError:
    """`error` is DuckDB's, or the OSError in which Arrow wraps one."""
    text = str(error)
    if MARK in text:
        own = text.partition(MARK)[2].partition("\n\nAt:\n")[0].partition("\n\nLINE ")[0]
        return SqlError(own[5:], State(own[:5]))
    if numeric := _failed_numeric_cast(text.partition("\n\nLINE ")[0]):
        return numeric
    first_line = text.partition("\n")[0]
    for words, state, message in _BY_WORDS:
        if words in first_line:
            return SqlError(message, state)
    prefix, _, detail = first_line.partition(": ")
    if prefix in _BY_PREFIX:
        return SqlError(detail.partition(" when casting from source column")[0], _BY_PREFIX[prefix])
    _log.error("DuckDB refused a generated statement: %s", text)
    if isinstance(error, duckdb.BinderException | duckdb.NotImplementedException):
        return SqlError(
            "This form of statement is not supported by snowpond", State.UNSUPPORTED, hint="The server's log says why."
        )
    return SqlError("Internal error in snowpond", State.INTERNAL, hint="The server's log has the details.")


def _failed_numeric_cast(text: str) -> SqlError | None:
    if match := _NO_NUMBER.search(text):
        value = match[1].replace("__", "_")  # see `conversions.numbers.read_number`
        if not _NUMERAL.fullmatch(value):
            return SqlError(f"Numeric value '{value}' is not recognized", State.INVALID_TEXT, code=100038)
    elif not (match := _TOO_LARGE.search(text)):
        return None
    return SqlError(f"Numeric value '{match[1]}' is out of range", State.OUT_OF_RANGE, code=100039)
