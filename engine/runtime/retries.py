"""A statement that failed through another session's doing is bound and run again.

Readers take no lock, so `SELECT * FROM t` can be bound with a column that another session drops before DuckDB runs it.
That error is not the user's. It is raised all the same if the statement has done something that a second run would do
twice: see `RunningStatement.mark_not_retryable`.

So is a statement that took its texts for microseconds, and met nanoseconds: see `duck/nanoseconds.py`.
"""

from __future__ import annotations

from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING, TypeVar

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.duck.transient import Transient, is_from_duckdb, transient_kind
from snowpond.engine.runtime.bootstrap import SAMPLE_DATABASE, create_samples
from snowpond.engine.runtime.transaction import DefinitionChanged

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session

T = TypeVar("T")

_MOST_RETRIES = {Transient.MISSING_NAME: 20, Transient.TOO_WIDE: 3}
"""An overflow is mostly the statement's own fault, and can take long to come again."""
_SECONDS_TO_FILL_MEMORY = 0.2
"""What runs out of memory sooner than this is taken not to have used it up itself."""
_PAUSES_FOR_MEMORY = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)


def with_retries(session: Session, work: Callable[[], T], *, waits_for_memory: bool = True) -> T:
    """Do `work`, and again if another session changed a table or held all the memory, or features were deferred."""
    changes, effects = session.engine.store.layout_changes, session.running.lasting_effects
    retries_left = _MOST_RETRIES.copy()
    pauses = list(_PAUSES_FOR_MEMORY if waits_for_memory else ())
    sought_samples = False
    while True:
        layout, start, lacked_features = changes.latest, monotonic(), session.engine.features.are_deferred
        read_nanoseconds = session.reads_nanoseconds
        try:
            with session.running.diagnosing():
                return work()
        except DefinitionChanged:
            pass
        except SqlError as error:
            if error.is_a(Condition.NANOSECONDS_LOST):
                session.start_reading_nanoseconds()
            if session.running.lasting_effects != effects or (session.transaction and session.transaction.aborted):
                raise
            kind = transient_kind(error)
            if lacked_features and not is_from_duckdb(error):
                session.engine.features.load()
            elif error.is_a(Condition.NANOSECONDS_LOST):
                if read_nanoseconds:
                    raise
            elif _misses_samples(error) and not sought_samples:
                sought_samples = True
                create_samples(session)
            elif kind is Transient.OUT_OF_MEMORY:
                if not (pauses and monotonic() - start < _SECONDS_TO_FILL_MEMORY and len(session.engine.sessions) > 1):
                    raise
                session.cancelled.wait(pauses.pop(0))
            elif kind and retries_left[kind] and changes.happened_since(layout):
                retries_left[kind] -= 1
            else:
                raise
        session.check_cancelled()


def _misses_samples(error: SqlError) -> bool:
    is_missing = error.is_a(Condition.UNDEFINED_DATABASE, Condition.UNUSABLE_DATABASE)
    return is_missing and f"'{SAMPLE_DATABASE}'" in error.message
