"""Exceptions on their way to a handler."""

from collections.abc import Iterator
from contextlib import contextmanager

from snowpond.engine.base.errors import Condition, Position, SqlError
from snowpond.engine.base.types import INT, TEXT, Value
from snowpond.engine.features.scripting.blocks.frames import Holder, Variable
from snowpond.engine.features.scripting.blocks.nodes import BuiltInException, DeclaredException, ExceptionKind, Handler
from snowpond.engine.features.scripting.faults import is_catchable


class Raised(SqlError):
    """An exception, with the message that it has if nothing catches it."""

    def __init__(self, kind: ExceptionKind, cause: SqlError, at: Position) -> None:
        name = kind.name if isinstance(kind, DeclaredException) else kind.value
        message = f"Uncaught exception of type '{name}' on line {at.line} at position {at.column} : {cause.message}"
        super().__init__(message, cause.condition, hint=cause.hint, code=cause.code)
        self.procedures = cause.procedures
        self.kind = kind
        self.cause = cause

    @classmethod
    def declared(cls, exception: DeclaredException, at: Position) -> "Raised":
        return cls(exception, SqlError(exception.message, Condition.RAISED, code=exception.code), at)

    def is_for(self, handler: Handler) -> bool:
        return is_catchable(self) and (self.kind in handler.catches or BuiltInException.OTHER in handler.catches)


def error_variables(cause: SqlError | None) -> dict[str, Holder]:
    """What a handler reads."""
    code, state = (cause.code, cause.condition.sqlstate) if cause else (None, None)
    return {
        "SQLCODE": Variable(Value(code, INT)),
        "SQLERRM": Variable(Value(cause and cause.message, TEXT)),
        "SQLSTATE": Variable(Value(state, TEXT)),
    }


@contextmanager
def failing_as(kind: BuiltInException, at: Position) -> Iterator[None]:
    try:
        yield
    except SqlError as error:
        if isinstance(error, Raised) or error.is_a(Condition.CANCELLED):
            raise
        raise Raised(kind, error, at) from error


@contextmanager
def keeping_exceptions_private() -> Iterator[None]:
    """Beyond its block or stored procedure, an exception is an error like any other."""
    try:
        yield
    except Raised as raised:
        raise raised.reworded(raised.message) from raised
