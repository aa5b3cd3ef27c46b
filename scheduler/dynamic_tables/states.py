"""The life cycle of a dynamic table: nine states, and one table of the moves between them.

Refreshes go on moving a suspended table between the running states, out of sight, since it can be refreshed by hand.
That hidden state is where it returns when the suspension lifts.
"""

from datetime import datetime
from enum import Enum, auto
from typing import Final, NamedTuple

from msgspec import Struct

from snowpond.engine.base.data import replace

FAILURES_BEFORE_SUSPENSION = 5


class State(Enum):
    INITIALIZING = 1
    ACTIVE = 2
    PASSED_OVER = 3
    UPSTREAM_FAILING = 4
    UPSTREAM_SUSPENDED = 5
    SUSPENDED = 6
    MENDED = 7
    FAILING = 8
    GIVEN_UP = 9


class Event(Enum):
    SUCCEEDED = auto()
    SKIPPED = auto()
    UPSTREAM_FAILED = auto()
    FAILED = auto()
    FAILED_TOO_OFTEN = auto()
    SUSPEND = auto()
    RESUME = auto()
    UPSTREAM_SUSPENDED = auto()
    UPSTREAM_RESUMED = auto()


class Shown(NamedTuple):
    lifecycle: str
    reason_code: str | None = None
    """Only a suspended table has one."""
    reason: str | None = None


_FOR_ERRORS = "SUSPENDED_DUE_TO_ERRORS", f"Suspended after {FAILURES_BEFORE_SUSPENSION} failed refreshes in a row."
SHOWN = {
    State.INITIALIZING: Shown("INITIALIZING"),
    State.ACTIVE: Shown("ACTIVE"),
    State.PASSED_OVER: Shown("ACTIVE"),
    State.UPSTREAM_FAILING: Shown("IMPACTED"),
    State.UPSTREAM_SUSPENDED: Shown("IMPACTED", "UPSTREAM_SUSPENDED", "A dynamic table that it reads is suspended."),
    State.SUSPENDED: Shown("SUSPENDED", "USER_SUSPENDED", "Suspended by a user."),
    State.MENDED: Shown("SUSPENDED", *_FOR_ERRORS),
    State.FAILING: Shown("FAILING"),
    State.GIVEN_UP: Shown("FAILING", *_FOR_ERRORS),
}
_CLONED = Shown("SUSPENDED", "CLONED_AUTO_SUSPENDED", "A clone starts suspended.")

_RUNNING_AGAIN: Final = None
_WHILE_RUNNING: dict[Event, State | None] = {
    Event.SUCCEEDED: State.ACTIVE,
    Event.UPSTREAM_FAILED: State.UPSTREAM_FAILING,
    Event.FAILED: State.FAILING,
    Event.FAILED_TOO_OFTEN: State.GIVEN_UP,
    Event.SUSPEND: State.SUSPENDED,
    Event.UPSTREAM_SUSPENDED: State.UPSTREAM_SUSPENDED,
}
TRANSITIONS: dict[State, dict[Event, State | None]] = {
    State.INITIALIZING: _WHILE_RUNNING,
    State.ACTIVE: _WHILE_RUNNING | {Event.SKIPPED: State.PASSED_OVER},
    State.PASSED_OVER: _WHILE_RUNNING,
    State.UPSTREAM_FAILING: _WHILE_RUNNING,
    State.FAILING: _WHILE_RUNNING,
    State.UPSTREAM_SUSPENDED: {Event.UPSTREAM_RESUMED: _RUNNING_AGAIN, Event.SUSPEND: State.SUSPENDED},
    State.SUSPENDED: {Event.RESUME: _RUNNING_AGAIN},
    State.MENDED: {Event.RESUME: _RUNNING_AGAIN, Event.SUSPEND: State.SUSPENDED, Event.FAILED: State.GIVEN_UP},
    State.GIVEN_UP: {Event.RESUME: _RUNNING_AGAIN, Event.SUSPEND: State.SUSPENDED, Event.SUCCEEDED: State.MENDED},
}
"""An event that a state does not list leaves it as it is."""


class Status(Struct, frozen=True):
    state: State = State.INITIALIZING
    state_if_running: State = State.INITIALIZING
    failures: int = 0
    """Scheduled refreshes that have failed in a row."""
    suspended_on: datetime | None = None
    resumed_on: datetime | None = None
    fresh_clone: bool = False

    @property
    def shown(self) -> Shown:
        return _CLONED if self.fresh_clone else SHOWN[self.state]

    @property
    def is_suspended(self) -> bool:
        return _is_suspended(self.state)

    def after(self, event: Event, now: datetime, *, scheduled: bool = False) -> "Status":
        if scheduled and event is Event.FAILED:
            counted = replace(self.after(event, now), failures=self.failures + 1)
            is_too_often = counted.failures >= FAILURES_BEFORE_SUSPENSION
            return counted.after(Event.FAILED_TOO_OFTEN, now) if is_too_often else counted
        hidden = TRANSITIONS[self.state_if_running].get(event)
        hidden = hidden if hidden and not _is_suspended(hidden) else self.state_if_running
        state = TRANSITIONS[self.state].get(event, self.state) or hidden
        suspension = _is_suspended(state) - self.is_suspended
        return Status(
            state,
            hidden,
            0 if event is Event.SUCCEEDED or suspension < 0 else self.failures,
            now if suspension > 0 else self.suspended_on,
            now if suspension < 0 else self.resumed_on,
            self.fresh_clone and state is self.state,
        )


def _is_suspended(state: State) -> bool:
    return SHOWN[state].reason_code is not None
