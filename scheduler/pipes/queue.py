"""What a pipe knows of the files in its stage, by name. It is durable, so a restart neither loses nor repeats one."""

import os
import signal
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from time import time
from typing import NamedTuple

from snowpond.engine.base.data import dataclass
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.scheduler.pipes.pipe import Pipe

QUIET_SECONDS = 2.0
"""How long a file in an external stage must have been left alone before it is taken to be whole."""
_REMEMBERED_FOR = timedelta(days=14)


class Standing(StrEnum):
    PASSED_OVER = "passed over"
    """It was there before the pipe. It arrives if it is written again."""
    QUEUED = "queued"
    LOADED = "loaded"
    FAILED = "failed"


@dataclass(frozen=True)
class Entry:
    standing: Standing
    since: datetime
    written: int
    """The file system's time of the file's last change."""

    def bars_reloading(self, now: datetime) -> bool:
        if self.standing in (Standing.LOADED, Standing.FAILED):
            return now < self.since + _REMEMBERED_FOR
        return self.standing is Standing.QUEUED


class Arrivals(NamedTuple):
    whole: Mapping[str, int]
    """When each was written, by name."""
    are_more_coming: bool


class Queue:
    def __init__(self, engine: Engine, pipe: Pipe) -> None:
        self._engine, self._pipe = engine, pipe
        self._entries: Journal[Entry] = engine.store.journal(f"pipe_files/{pipe.id}", Entry)

    def entries(self, standing: Standing) -> list[tuple[str, Entry]]:
        """Oldest first."""
        found = ((str(name), entry) for name, entry in self._entries.items() if entry.standing is standing)
        return sorted(found, key=lambda pair: (pair[1].since, pair[0]))

    def accepts(self, name: str) -> bool:
        entry = self._entries.get(name)
        return entry is None or not entry.bars_reloading(self._engine.clock.now())

    def arrivals(self) -> Arrivals:
        """Files that are new to the pipe. Whoever advances a frozen clock has finished writing, so none waits then."""
        whole, are_more_coming = {}, False
        for name, path, status in self._files():
            entry = self._entries.get(name)
            if self.accepts(name) and (entry is None or entry.written != status.st_ctime_ns):
                is_fresh = abs(time() - status.st_ctime) < QUIET_SECONDS and not self._engine.clock.frozen
                if self._pipe.url and (is_fresh or _is_open_for_writing(path)):
                    are_more_coming = True
                else:
                    whole[name] = status.st_ctime_ns
        return Arrivals(whole, are_more_coming)

    def present(self) -> dict[str, int]:
        """When each of the pipe's files was written, by name."""
        return {name: status.st_ctime_ns for name, _, status in self._files()}

    def put(self, files: Mapping[str, int], standing: Standing) -> list[Edit]:
        now = self._engine.clock.now()
        return [self._entries.put(name, Entry(standing, now, written)) for name, written in files.items()]

    def forget(self, names: Iterable[str]) -> list[Edit]:
        return [self._entries.remove(name) for name in names]

    def obsolete(self) -> list[str]:
        """The names of files that have gone, and that the pipe would now load if they came again."""
        present = self.present()
        return [str(name) for name, _ in self._entries.items() if name not in present and self.accepts(str(name))]

    def _files(self) -> Iterator[tuple[str, Path, os.stat_result]]:
        location = self._pipe.location(self._engine)
        matches = self._pipe.matcher(location)
        for name, path in location.walk():
            with suppress(OSError):
                if matches(name):
                    yield name, path, path.stat()


def _is_open_for_writing(path: Path) -> bool:
    """Linux refuses a read lease on such a file. Elsewhere there is no telling."""
    if sys.platform != "linux":
        return False
    import fcntl

    try:
        with path.open("rb") as file:
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # the usual signal for a broken lease would end the server
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _forget_all(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    if not isinstance(target, Pipe):
        return []
    queue = Queue(engine, target)
    return queue.forget(name for standing in Standing for name, _ in queue.entries(standing))


lifetimes.ON_ERASE.append(_forget_all)
