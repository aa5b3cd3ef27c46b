"""Chores that are done about once in an hour of the clock, such as forgetting what is past its retention."""

from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.engine.features.streams.history_retention import purge
from snowpond.engine.model.identity import SERVER
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.jobs import in_worker
from snowpond.scheduler.sources import Source, source

Chore = Callable[[Engine], object]

_log = get_logger(__name__)
_PERIOD = timedelta(hours=1)
_CHORES: list[Chore] = [purge]


def hourly(chore: Chore) -> Chore:
    """The chore is called in a worker thread."""
    _CHORES.append(chore)
    return chore


@source
class Housekeeping(Source):
    KEEPS_EVERY_TIME = False

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._due = engine.clock.now() + _PERIOD

    def next_due(self) -> datetime:
        return self._due

    def start_due(self, instant: datetime) -> None:
        self._due = instant + _PERIOD
        self.scheduler.spawn(self._do_chores)

    async def _do_chores(self) -> None:
        with Session(self.engine, SERVER) as session:
            for chore in _CHORES:
                try:
                    await in_worker(session, partial(chore, self.engine))
                except SqlError as error:
                    _log.warning("Housekeeping failed, and will be tried again in an hour: %s", error)
