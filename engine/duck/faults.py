"""Turns DuckDB's errors into ours, without a word of the SQL that we generated.

An error reaches us as text, in one of two forms:

    Invalid Input Error: <snowpond>NOT_NULL:NULL result in a non-nullable column
    Conversion Error: Could not convert string "abc" to DECIMAL(38,0)

The first is our own, from `sql.fail` or a Python callback, and names its condition. The second is DuckDB's, and is
matched against `_REWORDINGS`, and then `_BY_KIND`.
"""

import os
import re

import duckdb

from snowpond.engine.base.errors import NO_ROOM, Condition, SqlError, disk_full, internal_error
from snowpond.engine.base.logs import get_logger

_MARK = "<snowpond>"
_OWN_ERROR = f"[^'\"]*?{_MARK}({'|'.join(Condition.__members__)}):(.*)"
"""A mark after a quote is in a user's value, which DuckDB is citing."""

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
        Condition.NUMERIC_OUT_OF_RANGE,
        "Numeric value '{}' is out of range",
    ),
    (
        "Could not convert string [\"'](.*)[\"'] to (?:DECIMAL|DOUBLE)",
        Condition.INVALID_NUMBER,
        "Numeric value '{}' is not recognized",
    ),
    (
        r'(?:Could not cast value|Casting value|Failed to cast decimal value|Type \w+ with value) "?([-+\w.]+)',
        Condition.NUMERIC_OUT_OF_RANGE,
        "Numeric value '{}' is out of range",
    ),
    (r"[\w ]*by zero", Condition.DIVISION_BY_ZERO, "Division by zero"),
    ("More than one row returned", Condition.SUBQUERY_ROWS, "Single-row subquery returns more than one row"),
    ("Overflow (?:in|on)", Condition.OUT_OF_RANGE, "Number out of representable range"),
    (r"[\w ]*expression depth", Condition.TOO_COMPLEX, "The statement is nested too deeply"),
    ("Failure in decode", Condition.INVALID_ENCODING, "Invalid UTF-8 detected while decoding a binary value"),
    (f"((?:{_BAD_REGEX}).*)", Condition.INVALID_REGEX, "Invalid regular expression: {}"),
    ("Invalid replacement string.*error: (.*)", Condition.INVALID_REGEX, "Invalid replacement string: {}"),
    (
        "Like pattern must not end",
        Condition.INVALID_ARGUMENT,
        "A LIKE pattern must not end with its escape character",
    ),
)
_BY_KIND = {
    "INTERRUPT Error": (Condition.CANCELLED, "SQL execution canceled"),
    "Out of Memory Error": (Condition.OUT_OF_MEMORY, "The statement needs more memory than --memory-limit allows"),
    "Conversion Error": (Condition.INVALID_TEXT, None),
    "Out of Range Error": (Condition.OUT_OF_RANGE, None),
    "Invalid Input Error": (Condition.INVALID_ARGUMENT, None),
    "IO Error": (Condition.IO_ERROR, None),
    "Permission Error": (Condition.ACCESS_DENIED, None),
}
_COMMIT_FAILURES = ("IO Error", "TransactionContext Error", "FATAL Error")
"""The kinds of error in which a commit or a checkpoint wraps its real cause."""
_NO_MEMORY = "could not allocate|failed to (?:allocate|pin)"


def marker(condition: Condition) -> str:
    """What to put before a message of ours that DuckDB will raise, so that `translated` finds the condition again."""
    return f"{_MARK}{condition.name}:"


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
    if own := re.match(_OWN_ERROR, text, re.DOTALL):
        return SqlError(own[2], Condition[own[1]])
    kind, _, detail = text.partition(": ")
    if kind in _COMMIT_FAILURES and any(os.strerror(number) in detail for number in NO_ROOM):
        return disk_full()
    if kind in _COMMIT_FAILURES and re.search(_NO_MEMORY, detail):
        kind = "Out of Memory Error"
    if kind == "Out of Memory Error" and "max_temp_directory_size" in detail:
        return disk_full()
    for pattern, condition, wording in _REWORDINGS:
        if match := re.match(pattern, detail, re.DOTALL):
            # `conversions.numbers.read_number` doubles underscores.
            values = [
                group.replace("__", "_") if condition is Condition.INVALID_NUMBER else group for group in match.groups()
            ]
            return SqlError(wording.format(*values), condition)
    if is_stuck_row(error) or detail.startswith("Current transaction is aborted"):
        return internal_error()  # whoever meets these expects them, so they are not logged
    if kind in _BY_KIND:
        condition, message = _BY_KIND[kind]
        first_line = detail.partition("\n")[0].partition(" when casting from source column")[0]
        return SqlError(message or first_line, condition)
    _log.error("DuckDB refused a generated statement: %s", error)
    if isinstance(error, duckdb.BinderException | duckdb.NotImplementedException):
        return SqlError(
            "This form of statement is not supported by snowpond",
            Condition.UNSUPPORTED,
            hint="The server's log says why.",
        )
    return internal_error()
