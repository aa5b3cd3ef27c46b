"""An alert's definition, what is stored about it between runs, and what its owner needs for it to run."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Self

from msgspec import Struct, field

from snowpond.engine.base.data import replace
from snowpond.engine.model.objects import CatalogObject, Warehouse
from snowpond.engine.model.parameters import define_parameter
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.engine.syntax.names import Name

EXECUTE_ALERT = "EXECUTE ALERT"
FAILURE_LIMIT = "SUSPEND_ALERT_AFTER_NUM_FAILURES"

define_parameter(
    FAILURE_LIMIT,
    0,
    "Failed runs in a row that suspend an alert, or 0 for no limit",
    on=("DATABASE", "SCHEMA", "ALERT"),
)


class Alert(CatalogObject, frozen=True, kw_only=True):
    KIND = "ALERT"

    condition: str
    action: str
    schedule: str | None = None
    """None for an alert on new data."""
    warehouse: str | None = None
    config: str | None = None
    runbook: str | None = None
    resumed_on: datetime | None = None
    """None while it is suspended. An interval counts from here."""
    resumed_version: int = 0
    """Rows that were inserted up to this version are not new."""
    was_auto_suspended: bool | None = None
    """False once it has been resumed again, and None if it never was."""

    @property
    def is_resumed(self) -> bool:
        return self.resumed_on is not None

    @property
    def is_on_new_data(self) -> bool:
        return self.schedule is None

    def resumed(self, now: datetime, version: int) -> Self:
        was_auto_suspended = None if self.was_auto_suspended is None else False
        return replace(self, resumed_on=now, resumed_version=version, was_auto_suspended=was_auto_suspended)

    def in_state_of(self, other: "Alert") -> Self:
        return replace(
            self,
            resumed_on=other.resumed_on,
            resumed_version=other.resumed_version,
            was_auto_suspended=other.was_auto_suspended,
        )

    def as_new(self) -> Self:
        """The same definition without its state, as a clone starts."""
        return replace(self, altered_on=None, resumed_on=None, was_auto_suspended=None)


class Progress(Struct, frozen=True, kw_only=True):
    """Only a run of the alert changes it, and those never overlap."""

    failures: int = 0
    failures_since: int = 0
    """The `resumed_version` from which `failures` counts."""
    last_successful_time: datetime | None = None
    executed_on: datetime | None = None
    """EXECUTE ALERT takes the place of the next scheduled run, so an interval counts from here."""
    triggered_on: datetime | None = None
    seen: Mapping[int, int] = field(default_factory=dict)
    """By table id, the version up to which the condition has seen its rows."""


def progress_of(engine: Engine, alert: Alert) -> Progress:
    return _progress(engine).get(alert.id) or Progress()


def update_progress(engine: Engine, alert: Alert, **changes: Any) -> list[Edit]:
    """The edits that store the changes. There are none for an alert that was dropped while it ran."""
    if engine.catalog.get(alert.id) is None:
        return []
    return [_progress(engine).put(alert.id, replace(progress_of(engine, alert), **changes))]


def require_execution(session: Session, alert: Alert) -> None:
    """Refuse unless the alert's owner may run it, on its warehouse or else on serverless compute."""
    owner, account = session.rights.of_owner(alert), session.catalog.account
    session.require(account, EXECUTE_ALERT, rights=owner)
    if alert.warehouse is None:
        session.require(account, "EXECUTE MANAGED ALERT", rights=owner)
    else:
        warehouse = replace(session.lookup, rights=None).get(Warehouse, Name.exactly(alert.warehouse))
        session.require(warehouse, Privilege.USAGE, rights=owner)


def _progress(engine: Engine) -> Journal[Progress]:
    return engine.store.journal("alert_progress", Progress)


def _forget(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    return [_progress(engine).remove(target.id)] if isinstance(target, Alert) else []


lifetimes.ON_ERASE.append(_forget)
