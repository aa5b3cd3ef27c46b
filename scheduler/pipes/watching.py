"""Tells of changes under a set of folders, which may not exist yet and may be made anew."""

import logging
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import trio

_log = logging.getLogger(__name__)
_LONGEST_DEBOUNCE_MS = 300


class _Target(NamedTuple):
    path: Path
    inode: int
    recursive: bool
    """Otherwise it is only the nearest parent of a folder that is awaited."""


class FolderWatcher:
    """It belongs to the scheduler's thread."""

    def __init__(self, folders: Callable[[], Iterable[Path]], on_change: Callable[[], object]) -> None:
        self._folders, self._on_change = folders, on_change
        self._targets: frozenset[_Target] = frozenset()
        self._scope: trio.CancelScope | None = None

    def follow(self) -> None:
        """Watch other folders from now on, if others are wanted."""
        if self._scope and self._wanted() != self._targets:
            self._scope.cancel()

    async def run(self) -> None:
        while True:
            self._targets = self._wanted()
            async with trio.open_nursery() as nursery:
                self._scope = nursery.cancel_scope
                for recursive in {target.recursive for target in self._targets}:
                    paths = [target.path for target in self._targets if target.recursive is recursive]
                    await nursery.start(self._watch, paths, recursive)
                await trio.lowlevel.checkpoint()
                self._on_change()  # for what happened while nothing was watching
                await trio.sleep_forever()

    async def _watch(self, paths: list[Path], recursive: bool, task_status: trio.TaskStatus[None]) -> None:
        from watchfiles import awatch

        task_status.started()
        for polling in (None, True):
            try:
                async for _ in awatch(
                    *paths,
                    watch_filter=None,
                    recursive=recursive,
                    debounce=_LONGEST_DEBOUNCE_MS,
                    force_polling=polling,
                    ignore_permission_denied=True,
                ):
                    self._on_change()
            except* (OSError, RuntimeError) as errors:
                _log.warning(
                    "Cannot watch the folders of pipes%s: %s",
                    "" if polling else ", so polling them",
                    errors.exceptions[0],
                )
            self._on_change()

    def _wanted(self) -> frozenset[_Target]:
        targets = set()
        for folder in self._folders():
            for path in (folder, *folder.parents):
                with suppress(OSError):
                    targets.add(_Target(path, path.stat().st_ino, path == folder))
                    if path != folder:
                        break
        return frozenset(targets)
