"""Staged files: finding, adding and removing them."""

import hashlib
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from weakref import finalize

from snowpond.engine.base.errors import Condition, SqlError, unsupported
from snowpond.engine.features.loading.stages import legacy_checksums
from snowpond.engine.features.loading.stages.locations import Location
from snowpond.engine.features.loading.stages.paths import FILE, file_errors
from snowpond.engine.features.loading.stages.versions import FileVersion, checksum_of, current_version, versions_in
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit

_REPLACING = Lock()
"""Keeps a PUT from coming between PURGE's look at a file and its removal."""


@dataclass(frozen=True)
class StagedFile:
    location: Location
    name: str
    path: Path
    version: FileVersion

    @property
    def size(self) -> int:
        return self.version.size

    @property
    def label(self) -> str:
        return self.location.label(self.name)

    @property
    def identity(self) -> str:
        """The same for one file, whichever stage or URL leads to it."""
        return self.label if self.location.url else f"@{self.location.identity}/{self.name}"

    def md5(self) -> str:
        with file_errors(self.label):
            return _md5(self.path, self.version.checksum)

    def has_checksum(self, checksum: str) -> bool:
        """Whether a load that recorded `checksum` was of this content."""
        version = self.version
        if not legacy_checksums.is_legacy(checksum):
            return checksum == version.checksum
        with file_errors(self.label):
            legacy = version.legacy_checksum or legacy_checksums.reliable_checksum_of(self.path, version.checksum)
        return checksum == legacy

    def was_replaced(self) -> bool:
        """Whether its name now has other content than when it was found."""
        with file_errors(self.label), suppress(FileNotFoundError):
            return not self.version.is_untouched(self.path.stat()) and checksum_of(self.path) != self.version.checksum
        return False


class Scratch:
    """A folder for working files. It is made on first need, and removed once nothing refers to this object."""

    def __init__(self, engine: Engine) -> None:
        self._parent = engine.store.folder.scratch
        self._folder: Path | None = None
        self._count = 0

    def new_path(self) -> Path:
        if self._folder is None:
            self._folder = Path(mkdtemp(dir=self._parent))
            finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._count += 1
        return self._folder / str(self._count)


def list_files(location: Location, pattern: str | None = None) -> list[StagedFile]:
    """In the order of their names."""
    present, matches = dict(location.walk()), location.matcher(pattern)
    journal = versions_in(location.engine, location.identity)
    gone = [name for name, _ in journal.items() if str(name).startswith(location.prefix) and name not in present]
    if gone:
        location.engine.store.note(*map(journal.remove, gone))
    return with_versions(location, sorted((name, path) for name, path in present.items() if matches(name)))


def find_files(location: Location, names: Iterable[str]) -> tuple[list[StagedFile], list[str]]:
    """The files with exactly these names, and the names that no file has."""
    wanted = list(dict.fromkeys(names))
    files = with_versions(location, location.find(wanted))
    found = {file.name for file in files}
    return files, [name for name in wanted if name not in found]


def with_versions(location: Location, found: Iterable[tuple[str, Path]], *, are_new: bool = False) -> list[StagedFile]:
    """The files of these names and paths that still exist. Any new version is recorded."""
    engine, files, edits = location.engine, [], []
    journal = versions_in(engine, location.identity)
    for name, path in found:
        with file_errors(location.label(name)), suppress(FileNotFoundError):
            known = journal.get(name)
            if (version := current_version(engine, path, known, is_new=are_new)) is not known:
                edits.append(journal.put(name, version))
            files.append(StagedFile(location, name, path, version))
    if edits:
        engine.store.note(*edits)
    return files


def not_found(location: Location, name: str) -> SqlError:
    return SqlError(f"Remote file '{location.label(name)}' was not found", Condition.REMOTE_FILE_NOT_FOUND)


def add_files(location: Location, sources: Sequence[tuple[str, Path]]) -> None:
    """Move finished files from scratch into the stage, under these names."""
    _refuse_in_drill(location)
    targets, moved = [(name, location.path_of(name)) for name, _ in sources], 0
    # What is about to be replaced may have only a legacy checksum, and must be told from its successor.
    with_versions(location, location.find(name for name, _ in sources))
    try:
        for (name, target), (_, source) in zip(targets, sources, strict=True):
            with file_errors(location.label(name)), _REPLACING:
                target.parent.mkdir(parents=True, exist_ok=True)
                if target.is_dir():
                    target.rmdir()
                shutil.move(source, target)
            moved += 1
    finally:
        with_versions(location, targets[:moved], are_new=True)


def remove_file(file: StagedFile) -> None:
    """If the name is a link, the link goes and not what it leads to."""
    folder, _, last = file.name.rpartition("/")
    location = file.location
    _refuse_in_drill(location)
    with file_errors(file.label):
        (location.path_of(folder) / last if location.url else file.path).unlink(missing_ok=True)


def remove_unless_replaced(file: StagedFile) -> None:
    with _REPLACING:
        if dict(file.location.find([file.name])).get(file.name) == file.path and not file.was_replaced():
            remove_file(file)


def _refuse_in_drill(location: Location) -> None:
    if location.engine.settings.is_drill and (location.url or "").startswith(FILE):
        hint = "Give it a cloud URL and --map-url, whose folder is copied for each trial."
        raise unsupported("In a drill, changing the files of a file:// stage", hint)


@lru_cache(maxsize=4096)
def _md5(path: Path, checksum: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()


def _forget_versions(engine: Engine, owner: CatalogObject) -> Iterable[Edit]:
    if not (engine.store.folder.stages / str(owner.id)).exists():
        return []
    journal = versions_in(engine, str(owner.id))
    return [journal.remove(name) for name, _ in journal.items()]


lifetimes.ON_ERASE.append(_forget_versions)
