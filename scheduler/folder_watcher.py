"""Watches the folders of external stages for changes. A folder may not exist yet, or be deleted and made again."""

from __future__ import annotations

import signal
import sys
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import time
from typing import NamedTuple

import trio

from snowpond.engine.base.clock import Clock
from snowpond.engine.base.logs import get_logger

_log = get_logger(__name__)
_LONGEST_DEBOUNCE_MS = 300
QUIET_SECONDS = 2.0
"""How long a file in an external stage must have been left alone before it is taken to be whole."""


class _Target(NamedTuple):
    path: Path
    recursive: bool
    """False for the nearest parent of a folder that does not exist yet."""


class FolderWatcher:
    """It belongs to the scheduler's thread. `on_change` gets the changed paths, or None if any may have changed."""

    def __init__(
        self, folders: Callable[[], Iterable[Path]], on_change: Callable[[Collection[Path] | None], object]
    ) -> None:
        self._folders, self._on_change = folders, on_change
        self._targets: frozenset[_Target] = frozenset()
        self._scope: trio.CancelScope | None = None

    def follow(self) -> None:
        """Watch other folders from now on, if others are wanted."""
        if self._scope and self._wanted() != self._targets:
            self._scope.cancel()

    async def run(self) -> None:
        while True:
            self._targets, stop = self._wanted(), trio.Event()
            async with trio.open_nursery() as nursery:
                self._scope = nursery.cancel_scope
                try:
                    for recursive in {target.recursive for target in self._targets}:
                        paths = [target.path for target in self._targets if target.recursive is recursive]
                        await nursery.start(self._watch, paths, recursive, stop)
                    await trio.lowlevel.checkpoint()
                    self._on_change(None)  # for what happened while nothing was watching
                    await trio.sleep_forever()
                finally:
                    stop.set()  # a cancel scope does not reach the threads that watch

    async def _watch(
        self, paths: list[Path], recursive: bool, stop: trio.Event, task_status: trio.TaskStatus[None]
    ) -> None:
        from watchfiles import Change, awatch

        task_status.started()
        watch = partial(awatch, *paths, watch_filter=None, recursive=recursive, debounce=_LONGEST_DEBOUNCE_MS)
        removals = {(Change.deleted, str(target.path)) for target in self._targets}
        for polling in (None, True):
            try:
                async for changes in watch(stop_event=stop, force_polling=polling, ignore_permission_denied=True):
                    self._on_change({Path(path) for _, path in changes})
                    if self._scope and changes & removals:  # the watch has gone with its folder
                        self._scope.cancel()
            except* (OSError, RuntimeError) as errors:
                remedy = "" if polling else ", so they are polled"
                _log.warning("Cannot watch the folders of external stages%s: %s", remedy, errors.exceptions[0])
            await trio.lowlevel.checkpoint()
            self._on_change(None)

    def _wanted(self) -> frozenset[_Target]:
        targets = set()
        for folder in self._folders():
            nearest = next(path for path in (folder, *folder.parents) if is_folder(path))
            targets.add(_Target(nearest, recursive=nearest == folder))
        return frozenset(targets)


def is_folder(path: Path) -> bool:
    with suppress(OSError):
        return path.is_dir()
    return False


def is_being_written(clock: Clock, path: Path) -> bool:
    """Whoever advances a frozen clock has finished writing, so only a running one waits for quiet."""
    with suppress(OSError):
        if not clock.frozen and abs(time() - path.stat().st_ctime) < QUIET_SECONDS:
            return True
    return _is_open_for_writing(path)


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
