"""The one exception that users see. It speaks of their SQL and their names, never of ours."""

import errno
from collections.abc import Iterable
from difflib import get_close_matches
from enum import StrEnum
from typing import NamedTuple, Self

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_MOST_PROCEDURES_SHOWN = 5


class State(StrEnum):
    """SQLSTATEs. They are PostgreSQL's, since drivers choose their exception classes by them."""

    PROTOCOL_VIOLATION = "08P01"
    UNSUPPORTED = "0A000"
    CARDINALITY = "21000"
    DATA_EXCEPTION = "22000"
    TOO_LONG = "22001"
    OUT_OF_RANGE = "22003"
    INVALID_DATETIME = "22007"
    DIVISION_BY_ZERO = "22012"
    INVALID_ENCODING = "22021"
    INVALID_ARGUMENT = "22023"
    INVALID_REGEX = "2201B"
    INVALID_TEXT = "22P02"
    BAD_FILE_FORMAT = "22P04"
    NOT_NULL = "23502"
    CHECK_VIOLATION = "23514"
    INVALID_CURSOR_STATE = "24000"
    INVALID_TRANSACTION_STATE = "25000"
    IN_TRANSACTION = "25001"
    READ_ONLY_TRANSACTION = "25006"
    NO_TRANSACTION = "25P01"
    ABORTED_TRANSACTION = "25P02"
    IDLE_TRANSACTION = "25P03"
    UNDEFINED_STATEMENT = "26000"
    INVALID_AUTHORIZATION = "28000"
    INVALID_PASSWORD = "28P01"
    DEPENDENT_OBJECTS = "2BP01"
    TRANSACTION_TERMINATION = "2D000"
    UNDEFINED_CURSOR = "34000"
    EXTERNAL_ROUTINE = "38000"
    UNDEFINED_SAVEPOINT = "3B001"
    UNDEFINED_DATABASE = "3D000"
    UNDEFINED_SCHEMA = "3F000"
    DEADLOCK = "40P01"
    INVALID_STATEMENT = "42000"
    ACCESS_DENIED = "42501"
    SYNTAX = "42601"
    DUPLICATE_COLUMN = "42701"
    AMBIGUOUS = "42702"
    UNDEFINED_COLUMN = "42703"
    UNDEFINED_OBJECT = "42704"
    DUPLICATE_OBJECT = "42710"
    GROUPING = "42803"
    TYPE_MISMATCH = "42804"
    WRONG_OBJECT_TYPE = "42809"
    UNDEFINED_FUNCTION = "42883"
    UNDEFINED_TABLE = "42P01"
    UNDEFINED_PARAMETER = "42P02"
    DUPLICATE_CURSOR = "42P03"
    DUPLICATE_STATEMENT = "42P05"
    DISK_FULL = "53100"
    OUT_OF_MEMORY = "53200"
    TOO_MANY_CONNECTIONS = "53300"
    LIMIT_EXCEEDED = "54000"
    TOO_COMPLEX = "54001"
    WRONG_STATE = "55000"
    IN_USE = "55006"
    LOCK_TIMEOUT = "55P03"
    CANCELLED = "57014"
    SHUTDOWN = "57P01"
    IO_ERROR = "58030"
    UNDEFINED_FILE = "58P01"
    RAISED = "P0001"
    INTERNAL = "XX000"
    NEEDS_WIDENING = "XXW01"  # never reaches a client: see `dml.writing`


class Position(NamedTuple):
    """A place in a statement, counted as Snowflake does: lines from 1, columns from 0."""

    line: int
    column: int


class SqlError(Exception):
    """A statement failed. `code` is Snowflake's error number, where its documentation gives one."""

    def __init__(self, message: str, state: State, *, hint: str | None = None, code: int | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.state = state
        self.hint = hint
        self.code = code
        self.position: Position | None = None
        self.procedures: tuple[str, ...] = ()
        """The stored procedures that were running, innermost first."""

    def at(self, position: Position | None) -> Self:
        """Say where it happened. The first, innermost place is kept."""
        self.position = self.position or position
        return self

    @property
    def history_code(self) -> str:
        """As the histories show it: Snowflake's number, or else the SQLSTATE."""
        return f"{self.code:06}" if self.code else self.state.value

    def __str__(self) -> str:
        places = [f"in procedure {name}" for name in self.procedures[:_MOST_PROCEDURES_SHOWN]]
        if self.position:
            places.append(f"line {self.position.line} at position {self.position.column}")
        return f"{self.message} ({', '.join(places)})" if places else self.message


def unsupported(what: str, hint: str | None = None) -> SqlError:
    """The refusal by name."""
    return SqlError(f"{what} is not supported by snowpond", State.UNSUPPORTED, hint=hint)


def invalid(message: str, state: State = State.INVALID_STATEMENT) -> SqlError:
    """Something that Snowflake refuses too."""
    return SqlError(message, state)


def internal_error() -> SqlError:
    """A fault of ours. Log its cause first."""
    return SqlError("Internal error in snowpond", State.INTERNAL, hint="The server's log has more.")


def disk_full() -> SqlError:
    return SqlError("The disk is full", State.DISK_FULL, hint="Make room, and try again.")


def did_you_mean(name: str, candidates: Iterable[str]) -> str | None:
    spellings = {candidate.upper(): candidate for candidate in candidates}
    matches = get_close_matches(name.upper(), spellings, n=1, cutoff=0.7)
    return f"Did you mean {spellings[matches[0]]}?" if matches else None
