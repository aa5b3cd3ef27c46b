"""Turns DuckDB's errors into ours, without a word of the SQL that we generated."""

import os
import re

import duckdb

from snowpond.engine.base.errors import NO_ROOM, SqlError, State, disk_full, internal_error
from snowpond.engine.base.logs import get_logger

MARK = "<snowpond>"
"""Starts a message of our own that travels through DuckDB. A SQLSTATE and the text follow."""

_log = get_logger(__name__)
_NUMERAL = r"\s*[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\s*"
_BAD_REGEX = (
    "missing [])]|unexpected [)]|invalid (?:escape sequence|character class|repetition size|perl operator)"
    "|no argument for repetition|bad repetition operator|trailing \\\\|pattern too large"
)
# What DuckDB says after the kind of error, and what we say with the groups of that. The first match counts.
_REWORDINGS = (
    (
        f"Could not convert string [\"']({_NUMERAL})[\"'] to D[EO]",
        State.OUT_OF_RANGE,
        "Numeric value '{}' is out of range",
        100039,
    ),
    (
        "Could not convert string [\"'](.*)[\"'] to (?:DECIMAL|DOUBLE)",
        State.INVALID_TEXT,
        "Numeric value '{}' is not recognized",
        100038,
    ),
    (
        r'(?:Could not cast value|Casting value|Failed to cast decimal value|Type \w+ with value) "?([-+\w.]+)',
        State.OUT_OF_RANGE,
        "Numeric value '{}' is out of range",
        100039,
    ),
    (r"[\w ]*by zero", State.DIVISION_BY_ZERO, "Division by zero", 100051),
    ("More than one row returned", State.CARDINALITY, "Single-row subquery returns more than one row", 90150),
    ("Overflow (?:in|on)", State.OUT_OF_RANGE, "Number out of representable range", 100046),
    (r"[\w ]*expression depth", State.TOO_COMPLEX, "The statement is nested too deeply", None),
    ("Failure in decode", State.INVALID_ENCODING, "Invalid UTF-8 detected while decoding a binary value", None),
    (f"((?:{_BAD_REGEX}).*)", State.INVALID_REGEX, "Invalid regular expression: {}", 100048),
    ("Invalid replacement string.*error: (.*)", State.INVALID_REGEX, "Invalid replacement string: {}", None),
    (
        "Like pattern must not end",
        State.INVALID_ARGUMENT,
        "A LIKE pattern must not end with its escape character",
        None,
    ),
)
_BY_KIND = {
    "INTERRUPT Error": (State.CANCELLED, "SQL execution canceled"),
    "Out of Memory Error": (State.OUT_OF_MEMORY, "The statement needs more memory than --memory-limit allows"),
    "Conversion Error": (State.INVALID_TEXT, None),
    "Out of Range Error": (State.OUT_OF_RANGE, None),
    "Invalid Input Error": (State.INVALID_ARGUMENT, None),
    "IO Error": (State.IO_ERROR, None),
    "Permission Error": (State.ACCESS_DENIED, None),
}
_OF_WRITES = ("IO Error", "TransactionContext Error", "FATAL Error")
"""The kinds in which a commit or a checkpoint wraps what stopped it."""
_NO_MEMORY = "could not allocate|failed to (?:allocate|pin)"


def is_fatal(error: Exception) -> bool:
    """Whether the open database is of no more use."""
    return str(error).startswith("FATAL Error")


def is_raised_after_commit(error: BaseException | None) -> bool:
    """Whether the commit is durable, and only the checkpoint that followed it failed."""
    return str(error).startswith("FATAL Error: Transaction COMMIT succeeded and is durable")


def is_stuck_row(error: BaseException | None) -> bool:
    """A DELETE that runs out of memory can leave its mark on a row for good. Our own deletes never meet."""
    return str(error).startswith("TransactionContext Error: Conflict on tuple deletion")


def translated(error: Exception) -> SqlError:
    """`error` is DuckDB's, or the OSError in which Arrow wraps one."""
    text = str(error).partition("\n\nAt:\n")[0].partition("\n\nLINE ")[0]
    if own := re.search(f"{MARK}({'|'.join(State)})(.*)", text, re.DOTALL):
        return SqlError(own[2], State(own[1]))
    kind, _, detail = text.partition(": ")
    if kind in _OF_WRITES and any(os.strerror(number) in detail for number in NO_ROOM):
        return disk_full()
    if kind in _OF_WRITES and re.search(_NO_MEMORY, detail):
        kind = "Out of Memory Error"
    if kind == "Out of Memory Error" and "max_temp_directory_size" in detail:
        return disk_full()
    for pattern, state, wording, code in _REWORDINGS:
        if match := re.match(pattern, detail, re.DOTALL):
            # `conversions.numbers.read_number` doubles underscores.
            values = [group.replace("__", "_") if state is State.INVALID_TEXT else group for group in match.groups()]
            return SqlError(wording.format(*values), state, code=code)
    if is_stuck_row(error) or detail.startswith("Current transaction is aborted"):
        return internal_error()  # whoever meets these expects them, so they are not logged
    if kind in _BY_KIND:
        state, message = _BY_KIND[kind]
        return SqlError(message or detail.partition("\n")[0].partition(" when casting from source column")[0], state)
    _log.error("DuckDB refused a generated statement: %s", error)
    if isinstance(error, duckdb.BinderException | duckdb.NotImplementedException):
        return SqlError(
            "This form of statement is not supported by snowpond", State.UNSUPPORTED, hint="The server's log says why."
        )
    return internal_error()
