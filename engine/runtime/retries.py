"""A statement that failed through another session's doing, and did nothing that lasts, is run again."""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.runtime.transaction import DefinitionChanged

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session

T = TypeVar("T")

_MOST_LAYOUTS = 20
_SECONDS_TO_FILL_MEMORY = 0.2
"""What runs out of memory sooner than this is taken not to have used it up itself."""
_PAUSES_FOR_MEMORY = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def with_retries(session: Session, work: Callable[[], T], *, waits_for_memory: bool = True) -> T:
    """Do `work`, and again if another session changed a table under it, or held all the memory."""
    changes, effects = session.engine.store.layout_changes, session.running.lasting_effects
    causes: set[str] = set()
    pauses = list(_PAUSES_FOR_MEMORY if waits_for_memory else ())
    while True:
        layout, start = changes.latest, monotonic()
        try:
            return work()
        except DefinitionChanged:
            pass
        except SqlError as error:
            cause = str(error.__cause__)  # if it comes twice, it is the statement's own fault
            if session.running.lasting_effects != effects or (session.transaction and session.transaction.aborted):
                raise
            if error.is_a(Condition.OUT_OF_MEMORY):
                if not (pauses and monotonic() - start < _SECONDS_TO_FILL_MEMORY and len(session.engine.sessions) > 1):
                    raise
                session.cancelled.wait(pauses.pop(0))
            elif cause not in causes and len(causes) < _MOST_LAYOUTS and changes.may_explain(error, since=layout):
                causes.add(cause)
            else:
                raise
        session.check_cancelled()
