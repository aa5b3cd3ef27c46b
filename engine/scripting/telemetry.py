"""SYSTEM$LOG and its kin. There is no event table, so a message goes to the client as a NOTICE."""

from snowpond.engine.errors import State, invalid
from snowpond.engine.functions.table import session_function
from snowpond.engine.sessions.session import Session
from snowpond.engine.types import TEXT

_LEVELS = ("TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL")
LOG_FUNCTIONS = ("SYSTEM$LOG", *(f"SYSTEM$LOG_{level}" for level in _LEVELS))
"""In a block, a call of one is a statement."""


@session_function("SYSTEM$LOG", TEXT, TEXT, returns=TEXT)
def log(session: Session, level: str | None, message: str | None) -> None:
    if level is None or level.upper() not in _LEVELS:
        raise invalid(f"Invalid log level '{level}': expected one of {', '.join(_LEVELS)}", State.INVALID_ARGUMENT)
    session.notice(f"{level.upper()}: {'NULL' if message is None else message}")


def _define_at(level: str) -> None:
    @session_function(f"SYSTEM$LOG_{level}", TEXT, returns=TEXT)
    def log_at_level(session: Session, message: str | None) -> None:
        log(session, level, message)


for _level in _LEVELS:
    _define_at(_level)
