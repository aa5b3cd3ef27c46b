"""When a staged file counts as a new one.

The store keeps a `FileVersion` for each name in a stage. COPY compares its checksum, a pipe its id, and directory
tables and LIST show its date. File system times alone decide none of that, since they change without the content:

    what happened to a.csv                                  checksum   id and date
    other content                                           new        new
    the same content, written again while the server runs   kept       new
    chmod, chown, a new hard link                           kept       kept
    copied while the server was down, as from a backup      kept       kept
"""

from dataclasses import dataclass
from datetime import datetime
from os import stat_result
from pathlib import Path

import xxhash

from snowpond.engine.base.data import replace
from snowpond.engine.features.loading.stages import legacy_checksums
from snowpond.engine.features.loading.stages.paths import pieces_of
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Journal

VERSIONS = "staged_files/"
"""The start of the journals' names. A location's identity is the rest."""


@dataclass(frozen=True)
class FileVersion:
    size: int
    written: int
    """The file's `st_ctime_ns` when it was last hashed. While that stays the same, it is not hashed again."""
    checksum: str
    seen_on: datetime
    """When the engine first saw this version, by its own clock."""
    first_written: int | None = None
    """What `written` was at first, if it has changed since."""
    legacy_checksum: str | None = None
    """What a store of format 1 had for this very content."""

    @property
    def id(self) -> int:
        """Differs from that of each earlier version of the name."""
        return self.first_written or self.written

    def is_untouched(self, status: stat_result) -> bool:
        return (self.size, self.written) == (status.st_size, status.st_ctime_ns)


def versions_in(engine: Engine, identity: str) -> Journal[FileVersion]:
    return engine.store.journal(VERSIONS + identity, FileVersion)


def current_version(engine: Engine, path: Path, known: FileVersion | None, *, is_new: bool = False) -> FileVersion:
    """The version of the file at `path`, given the last that is `known`. `is_new` says that it was just staged."""
    status = path.stat()
    is_legacy = known is not None and legacy_checksums.is_legacy(known.checksum)
    if known and known.is_untouched(status) and not (is_new or is_legacy):
        return known
    found = FileVersion(status.st_size, status.st_ctime_ns, checksum_of(path), engine.clock.now())
    if known is None:
        return found
    is_new = is_new or max(known.written, engine.store.folder.opened_ns) < status.st_mtime_ns <= status.st_ctime_ns
    if is_legacy and not is_new and legacy_checksums.checksum_of(path) == known.checksum:
        known = replace(known, checksum=found.checksum, legacy_checksum=known.checksum)
    if found.checksum == known.checksum:
        found = replace(found, legacy_checksum=known.legacy_checksum)
        if not is_new:
            return replace(found, seen_on=known.seen_on, first_written=known.id)
    # The file system's clock is coarse, so two versions can have one time.
    return found if found.id > known.id else replace(found, first_written=known.id + 1)


def checksum_of(path: Path) -> str:
    """XXH3 of 128 bits. An MD5 would take half as long as loading the file."""
    digest = xxhash.xxh3_128()
    for piece in pieces_of(path):
        digest.update(piece)
    return digest.hexdigest()
