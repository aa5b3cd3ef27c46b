"""The failures that another session's work may have caused, so that a second try may succeed."""

from enum import Enum, auto

import duckdb

from snowpond.engine.base.errors import Condition, SqlError


class Transient(Enum):
    MISSING_NAME = auto()
    """DuckDB lacks a table or column that the plan names. It may have been dropped since the binding."""
    TOO_WIDE = auto()
    """A value overflowed. Its column may have been widened since the binding."""
    OUT_OF_MEMORY = auto()


def is_from_duckdb(error: SqlError) -> bool:
    """Whether the statement was bound, and failed as it ran."""
    return isinstance(error.__cause__, duckdb.Error | OSError)


def transient_kind(error: SqlError) -> Transient | None:
    if error.is_a(Condition.OUT_OF_MEMORY):
        return Transient.OUT_OF_MEMORY
    if isinstance(error.__cause__, duckdb.BinderException | duckdb.CatalogException):
        return Transient.MISSING_NAME
    if is_from_duckdb(error) and error.is_a(Condition.OUT_OF_RANGE):
        return Transient.TOO_WIDE
    return None
