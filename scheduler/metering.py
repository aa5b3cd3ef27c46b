"""Estimates what unattended work would cost on Snowflake, from the time that it really took here."""

from collections import defaultdict
from datetime import datetime, timedelta
from threading import Lock

from msgspec import Struct

from snowpond.engine.base.clock import END_OF_TIME
from snowpond.engine.base.data import replace
from snowpond.engine.features.ddl.account.warehouses import SIZES
from snowpond.engine.model.objects import ACCOUNT_ID, CatalogObject, Warehouse
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit
from snowpond.scheduler.housekeeping import hourly

USAGE_KEPT = timedelta(days=365)
HOUR = timedelta(hours=1)

_CREDITS_PER_HOUR = {size: 1 << rank for rank, size in enumerate(SIZES)}
_LEAST_BILLED = timedelta(seconds=60)


class Uptime(Struct, frozen=True, kw_only=True):
    """A warehouse, from a resume until it suspends itself."""

    warehouse_id: int
    warehouse: str
    size: str
    start: datetime
    certain_until: datetime
    """The end of its work, or of its first minute. So much is billed even if the clock has not got there."""
    end: datetime

    @property
    def key(self) -> str:
        return f"{self.warehouse_id} {self.size} {self.start}"


class ServerlessHour(Struct, frozen=True, kw_only=True):
    start: datetime
    task_id: int
    path: tuple[str, ...]
    credits: float
    kind: str = "TASK"
    """Or ALERT, whose id is then the `task_id`."""


class Meter:
    """Get it as `engine.service(Meter)`. A charge gives edits, to be committed with the record of the work."""

    def __init__(self, engine: Engine) -> None:
        self._catalog, self._clock = engine.catalog, engine.clock
        self.uptimes = engine.store.journal("warehouse_uptimes", Uptime)
        self.serverless_hours = engine.store.journal("serverless_hours", ServerlessHour)
        self._latest = {each.warehouse_id: each for each in self.uptimes.values()}
        self._lock = Lock()

    def charge_warehouse(self, name: str, started: datetime, seconds: float) -> list[Edit]:
        """For work that began at `started` by the clock, and took `seconds` of real time."""
        found = self._catalog.named(ACCOUNT_ID, Warehouse.NAMESPACE, name)
        warehouse = next((each for each in found if each.name == name), None)
        if not isinstance(warehouse, Warehouse):
            return []
        done = started + timedelta(seconds=seconds)
        idle_until = done + timedelta(seconds=warehouse.auto_suspend) if warehouse.auto_suspend else END_OF_TIME
        edits = []
        with self._lock:
            up = self._latest.get(warehouse.id)
            if up and up.size != warehouse.size and up.start < started < up.end:
                edits.append(self.uptimes.put(up.key, replace(up, end=started)))
            if not (up and up.size == warehouse.size and up.start <= started <= up.end):
                least = started + _LEAST_BILLED
                up = Uptime(
                    warehouse_id=warehouse.id,
                    warehouse=name,
                    size=warehouse.size,
                    start=started,
                    certain_until=least,
                    end=least,
                )
            certain = max(up.certain_until, done)
            up = self._latest[warehouse.id] = replace(up, certain_until=certain, end=max(certain, idle_until))
        return [*edits, self.uptimes.put(up.key, up)]

    def charge_serverless(self, task: CatalogObject, size: str, started: datetime, seconds: float) -> list[Edit]:
        """Commit the edits before the next charge for the same task."""
        hour = _hour_of(started)
        key = f"{task.id} {hour}"
        before = self.serverless_hours.get(key)
        credits = (before.credits if before else 0) + _credits(size, timedelta(seconds=seconds))
        record = ServerlessHour(
            start=hour, task_id=task.id, path=self._catalog.path(task), credits=credits, kind=task.KIND
        )
        return [self.serverless_hours.put(key, record)]

    def warehouse_hours(self) -> list[tuple[tuple[datetime, int, str], float]]:
        """In order, the credits of each hour, warehouse id and name."""
        now = self._clock.now()
        totals: defaultdict[tuple[datetime, int, str], float] = defaultdict(float)
        billed_until: dict[int, datetime] = {}
        for up in sorted(self.uptimes.values(), key=lambda up: up.start):
            start = max(up.start, billed_until.get(up.warehouse_id, up.start), now - USAGE_KEPT)
            end = min(up.end, max(now, up.certain_until))
            while start < end:
                hour = _hour_of(start)
                stop = min(end, hour + HOUR)
                totals[hour, up.warehouse_id, up.warehouse] += _credits(up.size, stop - start)
                start = billed_until[up.warehouse_id] = stop
        return sorted(totals.items())


@hourly
def forget_old_charges(engine: Engine) -> None:
    meter, oldest = engine.service(Meter), engine.clock.now() - USAGE_KEPT
    edits = [meter.uptimes.remove(key) for key, each in meter.uptimes.items() if each.end < oldest]
    edits += [meter.serverless_hours.remove(key) for key, each in meter.serverless_hours.items() if each.start < oldest]
    if edits:
        engine.store.save(*edits)


def _credits(size: str, span: timedelta) -> float:
    return span / HOUR * _CREDITS_PER_HOUR[size]


def _hour_of(instant: datetime) -> datetime:
    return instant.replace(minute=0, second=0, microsecond=0)
