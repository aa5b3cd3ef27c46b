"""A task's definition, and its parameters."""

from collections.abc import Container
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Self
from uuid import NAMESPACE_OID, uuid5

from snowpond.engine.base.data import replace
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.model.parameters import define_parameter

TIMEOUT = "USER_TASK_TIMEOUT_MS"
FAILURE_LIMIT = "SUSPEND_TASK_AFTER_NUM_FAILURES"
RETRIES = "TASK_AUTO_RETRY_ATTEMPTS"
TRIGGER_INTERVAL = "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS"
INITIAL_SIZE = "USER_TASK_MANAGED_INITIAL_WAREHOUSE_SIZE"
SMALLEST_SIZE = "SERVERLESS_TASK_MIN_STATEMENT_SIZE"
LARGEST_SIZE = "SERVERLESS_TASK_MAX_STATEMENT_SIZE"
LONGEST_TIMEOUT_MS = 604_800_000
SERVERLESS_SIZES = ("XSMALL", "SMALL", "MEDIUM", "LARGE", "XLARGE", "XXLARGE")


class Overlap(StrEnum):
    NONE = "NO_OVERLAP"
    CHILDREN = "ALLOW_CHILD_OVERLAP"
    ALL = "ALLOW_ALL_OVERLAP"


class SuspensionReason(StrEnum):
    USER_SUSPENDED = "USER_SUSPENDED"
    SUSPENDED_DUE_TO_ERRORS = "SUSPENDED_DUE_TO_ERRORS"
    CHILD_BECAME_ROOT = "CHILD_BECAME_ROOT"
    FINALIZER_BECAME_ROOT = "FINALIZER_BECAME_ROOT"
    SCHEMA_OR_DATABASE_DELETED = "SCHEMA_OR_DATABASE_DELETED"
    GRANT_OWNERSHIP = "GRANT_OWNERSHIP"


class Task(CatalogObject, frozen=True, kw_only=True):
    KIND = "TASK"

    body: str
    condition: str | None = None
    predecessors: tuple[int, ...] = ()
    finalizes: int | None = None
    warehouse: str | None = None
    schedule: str | None = None
    config: str | None = None
    overlap: Overlap | None = None
    completion_interval: str | None = None
    error_integration: str | None = None
    success_integration: str | None = None
    user: str | None = None
    """Of EXECUTE AS USER."""
    revision: int = 0
    """Rises with each change that makes a new version of its graph."""
    resumed_on: datetime | None = None
    """None while it is suspended. An interval counts from here."""
    suspended_on: datetime | None = None
    suspension: SuspensionReason | None = None
    untouched: bool = True
    """No statement has resumed or suspended it."""

    @property
    def uuid(self) -> str:
        """The id that users see."""
        return _uuid(self.id, self.created_on)

    @property
    def is_resumed(self) -> bool:
        return self.resumed_on is not None

    @property
    def upstream(self) -> tuple[int, ...]:
        """Its predecessors, or the root that it finalizes."""
        return self.predecessors if self.finalizes is None else (*self.predecessors, self.finalizes)

    @property
    def is_root(self) -> bool:
        """A standalone task is a root too."""
        return not self.upstream

    def resumed(self, now: datetime) -> Self:
        return replace(self, resumed_on=now, untouched=False, revision=self.revision + (not self.is_root))

    def suspended(self, now: datetime, reason: SuspensionReason) -> Self:
        return replace(
            self,
            resumed_on=None,
            suspended_on=now,
            suspension=reason,
            untouched=self.untouched and reason is not SuspensionReason.USER_SUSPENDED,
            revision=self.revision + (not self.is_root),
        )

    def succeeding(self, old: "Task", now: datetime) -> Self:
        """This definition as the one that follows `old`. Losing its last link upstream suspends a task."""
        task = replace(self, revision=old.revision + 1, altered_on=now)
        if task.is_root and not old.is_root:
            reason = SuspensionReason.CHILD_BECAME_ROOT if old.predecessors else SuspensionReason.FINALIZER_BECAME_ROOT
            return task.suspended(now, reason)
        return replace(task, resumed_on=now) if task.is_resumed and task.schedule != old.schedule else task

    def cut_from(self, task_ids: Container[int], now: datetime) -> Self:
        predecessors = tuple(each for each in self.predecessors if each not in task_ids)
        finalizes = None if self.finalizes in task_ids else self.finalizes
        return replace(self, predecessors=predecessors, finalizes=finalizes).succeeding(self, now)

    def in_state_of(self, other: "Task") -> Self:
        return replace(
            self,
            resumed_on=other.resumed_on,
            suspended_on=other.suspended_on,
            suspension=other.suspension,
            untouched=other.untouched,
        )

    def as_new(self) -> Self:
        """The same definition without its state, as a clone starts."""
        return replace(self, altered_on=None, resumed_on=None, suspended_on=None, suspension=None, untouched=True)


def _serverless_size(written: str) -> str | None:
    size = written.upper().replace("-", "")
    size = "XXLARGE" if size in ("X2LARGE", "2XLARGE") else size
    return size if size in SERVERLESS_SIZES else None


_HOLDERS = ("DATABASE", "SCHEMA", "TASK")

define_parameter(
    TIMEOUT, 3_600_000, "Milliseconds after which a task's run fails", on=_HOLDERS, bounds=(0, LONGEST_TIMEOUT_MS)
)
define_parameter(FAILURE_LIMIT, 10, "Failed runs in a row that suspend a task, or 0 for no limit", on=_HOLDERS)
define_parameter(RETRIES, 0, "How often a failed graph run is tried again", on=_HOLDERS, bounds=(0, 30))
define_parameter(TRIGGER_INTERVAL, 30, "The fewest seconds between triggered runs", on=_HOLDERS, bounds=(10, 604_800))
for _name, _default in ((INITIAL_SIZE, "MEDIUM"), (SMALLEST_SIZE, "XSMALL"), (LARGEST_SIZE, "XXLARGE")):
    define_parameter(_name, _default, "A serverless size, XSMALL to XXLARGE", on=_HOLDERS, normalize=_serverless_size)


@lru_cache(maxsize=4096)
def _uuid(task_id: int, created_on: datetime) -> str:
    return str(uuid5(NAMESPACE_OID, f"task {task_id} {created_on.timestamp()}"))
