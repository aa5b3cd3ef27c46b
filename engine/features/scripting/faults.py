"""An error as procedural code sees it."""

from snowpond.engine.base.errors import SqlError, State

_UNCATCHABLE = frozenset({State.CANCELLED, State.SHUTDOWN, State.UNSUPPORTED, State.INTERNAL})
_GENERAL_CODE = 100_000
# Clients get PostgreSQL's SQLSTATEs, but handlers test for Snowflake's.
_SNOWFLAKE_CODES = {
    State.SYNTAX: (1003, "42000"),
    State.UNDEFINED_COLUMN: (904, "42000"),
    State.UNDEFINED_TABLE: (2003, "42S02"),
    State.UNDEFINED_OBJECT: (2003, "02000"),
    State.UNDEFINED_SCHEMA: (2003, "02000"),
    State.UNDEFINED_DATABASE: (2003, "02000"),
    State.DUPLICATE_OBJECT: (2002, "42710"),
    State.DIVISION_BY_ZERO: (100_051, "22012"),
    State.INVALID_TEXT: (100_038, "22018"),
    State.NOT_NULL: (100_072, "22000"),
    State.TOO_LONG: (100_078, "22000"),
    State.OUT_OF_RANGE: (100_046, "22003"),
    State.EXTERNAL_ROUTINE: (100_183, "P0000"),
}


def is_catchable(error: SqlError) -> bool:
    """A cancel must end the statement. So must snowpond's own refusal: on Snowflake no handler would have run."""
    return error.state not in _UNCATCHABLE


def code_and_state(error: SqlError) -> tuple[int, str]:
    code, state = _SNOWFLAKE_CODES.get(error.state, (_GENERAL_CODE, error.state.value))
    return error.code or code, state
