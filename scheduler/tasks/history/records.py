"""The stored records of runs."""

from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from snowpond.engine.base.clock import EPOCH

CONDITION_WAS_FALSE = 40003
"""Snowflake's code for a run that WHEN skipped."""


class RunState(StrEnum):
    SCHEDULED = "SCHEDULED"
    EXECUTING = "EXECUTING"
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    FAILED_AND_AUTO_SUSPENDED = "FAILED_AND_AUTO_SUSPENDED"
    CANCELLED = "CANCELLED"
    SKIPPED = "SKIPPED"

    @property
    def is_failure(self) -> bool:
        return self in (RunState.FAILED, RunState.FAILED_AND_AUTO_SUSPENDED)

    @property
    def is_error(self) -> bool:
        return self.is_failure or self is RunState.CANCELLED


class Origin(StrEnum):
    SCHEDULE = "SCHEDULE"
    EXECUTE_TASK = "EXECUTE TASK"
    TRIGGER = "TRIGGER"
    AUTOMATIC_RETRY = "AUTOMATIC RETRY"
    MANUAL_RETRY = "MANUAL RETRY"


class Attempt(Struct, frozen=True, kw_only=True):
    """What the task runs of one attempt at a graph share. Attempts at the same run share a group."""

    database: str
    schema: str
    root_name: str
    root_uuid: str
    first_task_id: int
    """The root, unless a child was executed."""
    takes_untouched: bool
    """Tasks that were never resumed or suspended take part."""
    graph_version: int
    group_id: str
    number: int = 1
    origin: Origin
    scheduled_time: datetime
    next_scheduled_time: datetime | None = None
    config: str | None = None

    @property
    def run_id(self) -> int:
        return (self.scheduled_time - EPOCH) // timedelta(milliseconds=1)


class TaskRun(Struct, frozen=True, kw_only=True):
    attempt: Attempt
    task_id: int
    name: str
    body: str
    condition: str | None
    state: RunState
    query_id: str | None = None
    started: datetime | None = None
    completed: datetime | None = None
    error_code: int | None = None
    error_message: str | None = None
    return_value: str | None = None

    @property
    def is_final(self) -> bool:
        """Whether a retry of the graph keeps this result, and does not run the task again."""
        return self.state is RunState.SUCCEEDED or self.error_code == CONDITION_WAS_FALSE

    @property
    def skip_reason(self) -> str | None:
        """Why the tasks after it are recorded as skipped, if they are."""
        if self.state.is_error:
            return f"Skipped, because task {self.name} {'failed' if self.state.is_failure else 'was cancelled'}."
        return None if self.is_final else self.error_message


class GraphRun(Struct, frozen=True, kw_only=True):
    attempt: Attempt
    state: RunState
    started: datetime | None = None
    completed: datetime | None = None
    error_task: str | None = None
    error_code: int | None = None
    error_message: str | None = None

    @property
    def key(self) -> str:
        return f"{self.attempt.group_id} {self.attempt.number}"
