"""What a pipe knows of the files in its stage, by name. It is durable, so a restart neither loses nor repeats one."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from snowpond.engine.features.loading.stages.files import with_versions
from snowpond.engine.features.loading.stages.locations import Location
from snowpond.engine.features.loading.stages.versions import FileVersion, versions_in
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal
from snowpond.scheduler.folder_watcher import is_being_written
from snowpond.scheduler.pipes.pipe import Pipe

_REMEMBERED_FOR = timedelta(days=14)


class FileState(StrEnum):
    PREEXISTING = "passed over"
    """It was there before the pipe. It arrives if it is written again."""
    QUEUED = "queued"
    LOADED = "loaded"
    FAILED = "failed"


@dataclass(frozen=True)
class PipeFile:
    standing: FileState
    since: datetime
    written: int
    """The id of the file's version."""

    def bars_reloading(self, now: datetime) -> bool:
        if self.standing in (FileState.LOADED, FileState.FAILED):
            return now < self.since + _REMEMBERED_FOR
        return self.standing is FileState.QUEUED

    def is_superseded_by(self, version: FileVersion) -> bool:
        """A version that came while the name was barred is ignored for good, like the notification of it in a cloud."""
        return version.id != self.written and not self.bars_reloading(version.seen_on)


class Arrivals(NamedTuple):
    whole: Mapping[str, int]
    """The ids of their versions, by name."""
    unfinished: list[str]
    """The names of files that are still being written."""


class Queue:
    def __init__(self, engine: Engine, pipe: Pipe) -> None:
        self._engine, self._pipe = engine, pipe
        self._entries: Journal[PipeFile] = engine.store.journal(f"pipe_files/{pipe.id}", PipeFile)

    def entries(self, standing: FileState) -> list[tuple[str, PipeFile]]:
        """Oldest first."""
        found = ((str(name), entry) for name, entry in self._entries.items() if entry.standing is standing)
        return sorted(found, key=lambda pair: (pair[1].since, pair[0]))

    def accepts(self, name: str) -> bool:
        entry = self._entries.get(name)
        return entry is None or not entry.bars_reloading(self._engine.clock.now())

    def arrivals(self, names: Iterable[str] | None = None) -> Arrivals:
        """Files that are new to the pipe, among these names or else in its whole location."""
        location, whole, unfinished = self._pipe.location(self._engine), [], []
        for name, path in self._candidates(location, names):
            if self._is_being_written(path):
                unfinished.append(name)
            else:
                whole.append((name, path))
        files = with_versions(location, whole)
        return Arrivals({f.name: f.version.id for f in files if self._is_new(f.name, f.version)}, unfinished)

    def may_have_arrivals(self) -> bool:
        """It reads no file's content, and records nothing."""
        candidates = self._candidates(self._pipe.location(self._engine), None)
        return not all(self._is_being_written(path) for _, path in candidates)

    def present(self) -> dict[str, int]:
        """The id of the version of each of the pipe's files, by name."""
        location = self._pipe.location(self._engine)
        return {file.name: file.version.id for file in with_versions(location, self._files(location))}

    def put(self, files: Mapping[str, int], standing: FileState) -> list[Edit]:
        now = self._engine.clock.now()
        return [self._entries.put(name, PipeFile(standing, now, written)) for name, written in files.items()]

    def forget(self, names: Iterable[str]) -> list[Edit]:
        return [self._entries.remove(name) for name in names]

    def obsolete(self) -> list[str]:
        """The names of files that have gone, and that the pipe would now load if they came again."""
        present = dict(self._files(self._pipe.location(self._engine)))
        return [str(name) for name, _ in self._entries.items() if name not in present and self.accepts(str(name))]

    def _files(self, location: Location, names: Iterable[str] | None = None) -> Iterator[tuple[str, Path]]:
        matches, found = self._pipe.matcher(location), location.walk() if names is None else location.find(names)
        return ((name, path) for name, path in found if matches(name))

    def _candidates(self, location: Location, names: Iterable[str] | None) -> Iterator[tuple[str, Path]]:
        """The files that are new to the pipe, or have been touched since their version was recorded."""
        versions = versions_in(self._engine, location.identity)
        for name, path in self._files(location, names):
            version = versions.get(name)
            with suppress(OSError):
                if version is None or self._is_new(name, version) or not version.is_untouched(path.stat()):
                    yield name, path

    def _is_new(self, name: str, version: FileVersion) -> bool:
        entry = self._entries.get(name)
        return entry is None or entry.is_superseded_by(version)

    def _is_being_written(self, path: Path) -> bool:
        return bool(self._pipe.url) and is_being_written(self._engine.clock, path)


def _forget_all(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    if not isinstance(target, Pipe):
        return []
    queue = Queue(engine, target)
    return queue.forget(name for standing in FileState for name, _ in queue.entries(standing))


lifetimes.ON_ERASE.append(_forget_all)
