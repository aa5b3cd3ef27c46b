"""The engine: one store, its catalog, and the sessions that use them."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from itertools import count
from threading import RLock
from typing import Any, Self, TypeVar

from snowpond.engine.base.definitions import load_definitions
from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.settings import Settings
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.model.identity import SERVER
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import bootstrap, lifetimes
from snowpond.engine.runtime.features import Features
from snowpond.engine.runtime.history import KeptResults, QueryHistory
from snowpond.engine.runtime.plans import Caches
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.sign_in import sign_in
from snowpond.engine.runtime.timers import Timers
from snowpond.engine.storage.locks import Locks
from snowpond.engine.storage.store import Store

T = TypeVar("T")

_MOST_SUBMITTED = 1024
_LOAD_ENGINE = partial(load_definitions, "snowpond.engine")


class Engine:
    """Safe to use from any thread. Each of its sessions belongs to one thread at a time."""

    def __init__(self, settings: Settings, load: Callable[[], None] = _LOAD_ENGINE) -> None:
        """`load` imports what defines statements and kinds of object."""
        self.settings = settings
        self.store = _open_store(settings, meanwhile=load)
        self.clock = self.store.clock
        self.catalog = Catalog.open(self.store)
        self.features = Features()
        self.locks = Locks()
        self.caches = Caches(self.catalog)
        self.store.after_edits.append(self.caches.drop_outdated_plans)
        self.queries = QueryHistory(self.store)
        self.results = KeptResults()
        self.timers = Timers()
        self.workers = ThreadPoolExecutor(_MOST_SUBMITTED, thread_name_prefix="snowpond-statement")
        """For submitted statements. A thread starts only when no other is idle."""
        self.sessions: dict[int, Session] = {}
        """By `branch_id`."""
        self.session_ids = count(self._last_session_id() + 1)
        self.between_statements: list[Callable[[], None]] = []
        """Each is called before and after every outermost statement, for work that cannot be done within one."""
        self._services: dict[Any, Any] = {}
        self._services_lock = RLock()
        self.is_new = bootstrap.create_first_objects(self)
        lifetimes.clear_leftovers(self)

    def connect(
        self,
        user: str = "snowpond",
        database: str | None = None,
        *,
        dialect: Dialect = Dialect.SNOWFLAKE,
        on_notice: Callable[[str], None] = lambda message: None,
    ) -> Session:
        """A client's session, with the user's defaults. For unattended work, make a `Session` directly."""
        session = Session(self, SERVER, dialect=Dialect.POSTGRES, on_notice=on_notice)
        try:
            sign_in(session, user, database)
        except BaseException:
            session.close()
            raise
        session.parameters.set({"CLIENT_STYLE": dialect.value})
        return session

    def service(self, factory: Callable[["Engine"], T]) -> T:
        """This engine's one `factory(engine)`, made on first need. It is how other parts keep state of their own."""
        with self._services_lock:
            if factory not in self._services:
                self._services[factory] = factory(self)
            service: T = self._services[factory]
            return service

    def catch_up(self) -> None:
        for work in self.between_statements:
            work()

    def move_clock(self, instant: datetime) -> None:
        self.clock.move_to(instant)
        self.store.save_clock()

    def cancel_all(self) -> None:
        for session in list(self.sessions.values()):
            session.cancel()

    def close(self) -> None:
        """Call it once no statement is running."""
        self.catch_up()
        for session in list(self.sessions.values()):
            session.close()
        self.workers.shutdown()
        self.timers.close()
        self.queries.flush()
        self.store.close()

    def _last_session_id(self) -> int:
        """So that a new session inherits neither the history nor the temporary objects of one before a restart."""
        owners = [each.session_id or 0 for each in self.catalog.all(CatalogObject, dropped=True)]
        return max([0, *owners, *(record.session_id for record in self.queries.all())])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _open_store(settings: Settings, meanwhile: Callable[[], None]) -> Store:
    """DuckDB opens without Python's lock, so another core does that while this one loads modules."""
    with ThreadPoolExecutor(1, thread_name_prefix="snowpond-opening") as pool:
        opening = pool.submit(Store, settings)
        try:
            meanwhile()
            return opening.result()
        except BaseException:
            if opening.exception() is None:
                opening.result().close()
            raise
