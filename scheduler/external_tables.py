"""AUTO_REFRESH: registers the files that arrive in the folder of an external table."""

from collections.abc import Collection, Hashable
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.logs import get_logger
from snowpond.engine.features.loading.external_tables.refreshing import register_arrivals
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.store import Commit
from snowpond.scheduler.folder_watcher import FolderWatcher, is_being_written
from snowpond.scheduler.jobs import in_worker, unattended_session
from snowpond.scheduler.sources import Source, source

_log = get_logger(__name__)
_LOOK_AGAIN_AFTER = timedelta(milliseconds=250)
_RETRY_AFTER = timedelta(minutes=1)


@source
class AutoRefresh(Source):
    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._due: datetime | None = engine.clock.now()
        self._is_running = False
        self._seen: dict[int, Hashable] = {}
        """By a table's id, its folder's listing when it was last refreshed."""
        self._unfinished: set[int] = set()
        """The tables to refresh again, though their folders stay as they are."""
        self._watcher = FolderWatcher(self._folders, self._look_now)

    def next_due(self) -> datetime | None:
        """No watcher runs beside a frozen clock, so each step of an advance looks for itself."""
        if self._is_running or not (tables := self._tables()):
            return None
        if self.engine.clock.frozen and any(self._listing(table) != self._seen.get(table.id) for table in tables):
            return self.engine.clock.now()
        return self._due

    def start_due(self, instant: datetime) -> None:
        if (due := self.next_due()) and due <= instant:
            self._due, self._is_running = None, True
            self.scheduler.spawn(self._run)

    def notice(self, commit: Commit) -> bool:
        is_ddl = any(edit.collection.startswith("catalog/") for edit in commit.edits)
        if is_wanted := is_ddl and bool(self._tables()):
            self._due = self.engine.clock.now()
        return is_wanted

    async def watch(self) -> None:
        if not self.engine.clock.frozen:
            await self._watcher.run()

    def _tables(self) -> list[ExternalTable]:
        return [table for table in self.engine.catalog.all(ExternalTable) if table.auto_refresh]

    def _folders(self) -> set[Path]:
        folders = set()
        for table in self._tables():
            with suppress(SqlError):
                folders.add(table.location(self.engine).folder)
        return folders

    def _listing(self, table: ExternalTable) -> Hashable:
        try:
            files = table.location(self.engine).walk()
            return frozenset((name, (status := path.stat()).st_size, status.st_ctime_ns) for name, path in files)
        except (SqlError, OSError):
            return None

    def _look_now(self, paths: Collection[Path] | None) -> None:
        self._due = self.engine.clock.now()
        self.scheduler.wake()

    async def _run(self) -> None:
        try:
            self._watcher.follow()
            for table in self._tables():
                with unattended_session(self.engine, table) as session:
                    await in_worker(session, partial(self._refresh, session, table))
        finally:
            self._is_running = False

    def _refresh(self, session: Session, table: ExternalTable) -> None:
        clock, listing = self.engine.clock, self._listing(table)
        if listing is None or (listing == self._seen.get(table.id) and table.id not in self._unfinished):
            self._seen[table.id] = listing
            return
        self._seen[table.id], pause = listing, None
        try:
            if register_arrivals(session, table, partial(is_being_written, clock)):
                pause = _RETRY_AFTER if clock.frozen else _LOOK_AGAIN_AFTER
        except SqlError as error:
            _log.warning("The external table %s could not be refreshed: %s", table.name, error)
            pause = _RETRY_AFTER
        self._unfinished.discard(table.id)
        if pause:
            self._unfinished.add(table.id)
            self._due = min(self._due or clock.now() + pause, clock.now() + pause)
