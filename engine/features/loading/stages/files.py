"""Staged files: finding, dating, adding and removing them."""

import hashlib
import shutil
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from tempfile import mkdtemp
from weakref import finalize

from snowpond.engine.base.data import dataclass
from snowpond.engine.base.errors import SqlError, State
from snowpond.engine.features.loading.stages.locations import Location
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit, Journal

SIGHTINGS = "staged_files/"
"""Starts the collection of each edit that tells of a new or changed file."""
PIECE = 2**19
"""How many bytes are read at a time: few enough to stay in the processor's cache."""


@dataclass(frozen=True)
class Sighting:
    """A file as it was when the engine first saw it."""

    size: int
    written: int
    """The file system's time of the last change, which only says whether to look again."""
    checksum: str
    seen_on: datetime


@dataclass(frozen=True)
class StagedFile:
    location: Location
    name: str
    path: Path
    size: int
    checksum: str
    seen_on: datetime

    @property
    def label(self) -> str:
        return self.location.label(self.name)

    @property
    def identity(self) -> str:
        """The same for one file, whichever stage or URL leads to it."""
        return self.label if self.location.url else f"@{self.location.identity}/{self.name}"

    def md5(self) -> str:
        with file_errors(self.label):
            return _md5(self.path, self.checksum)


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
    journal = _sightings(location.engine, location.identity)
    gone = [name for name, _ in journal.items() if str(name).startswith(location.prefix) and name not in present]
    chosen = sorted((name, path) for name, path in present.items() if matches(name))
    return _sighted(location, chosen, [journal.remove(name) for name in gone])


def find_files(location: Location, names: Iterable[str]) -> tuple[list[StagedFile], list[str]]:
    """The files with exactly these names, and the names that no file has."""
    present, wanted = dict(location.walk()), list(dict.fromkeys(names))
    files = _sighted(location, [(name, present[name]) for name in wanted if name in present], [])
    found = {file.name for file in files}
    return files, [name for name in wanted if name not in found]


def not_found(location: Location, name: str) -> SqlError:
    return SqlError(f"Remote file '{location.label(name)}' was not found", State.UNDEFINED_FILE, code=100112)


def add_files(location: Location, sources: Sequence[tuple[str, Path]]) -> None:
    """Move finished files from scratch into the stage, under these names."""
    targets = [(name, location.path_of(name)) for name, _ in sources]
    for (name, target), (_, source) in zip(targets, sources, strict=True):
        with file_errors(location.label(name)):
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir():
                target.rmdir()
            shutil.move(source, target)
    _sighted(location, targets, [])


def remove_file(file: StagedFile) -> None:
    """If the name is a link, the link goes and not what it leads to."""
    folder, _, last = file.name.rpartition("/")
    location = file.location
    with file_errors(file.label):
        (location.path_of(folder) / last if location.url else file.path).unlink(missing_ok=True)


def _sighted(location: Location, found: Iterable[tuple[str, Path]], edits: list[Edit]) -> list[StagedFile]:
    engine, files = location.engine, []
    journal, now = _sightings(engine, location.identity), engine.clock.now()
    for name, path in found:
        with file_errors(location.label(name)), suppress(FileNotFoundError):
            status, known = path.stat(), journal.get(name)
            if known is None or (known.size, known.written) != (status.st_size, status.st_ctime_ns):
                known = Sighting(status.st_size, status.st_ctime_ns, _checksum(path), now)
                edits.append(journal.put(name, known))
            files.append(StagedFile(location, name, path, known.size, known.checksum, known.seen_on))
    if edits:
        engine.store.note(*edits)
    return files


def _checksum(path: Path) -> str:
    """A CRC and the size. An MD5 would take half as long as loading the file."""
    crc = 0
    with path.open("rb") as file:
        for piece in iter(partial(file.read, PIECE), b""):
            crc = zlib.crc32(piece, crc)
        return f"{crc:08x}{file.tell():012x}"


@lru_cache(maxsize=4096)
def _md5(path: Path, checksum: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, partial(hashlib.md5, usedforsecurity=False)).hexdigest()


def _sightings(engine: Engine, identity: str) -> Journal[Sighting]:
    return engine.store.journal(SIGHTINGS + identity, Sighting)


def _forget_sightings(engine: Engine, owner: CatalogObject) -> Iterable[Edit]:
    if not (engine.store.folder.stages / str(owner.id)).exists():
        return []
    journal = _sightings(engine, str(owner.id))
    return [journal.remove(name) for name, _ in journal.items()]


lifetimes.ON_ERASE.append(_forget_sightings)
