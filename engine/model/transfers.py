"""What a PUT or GET gives a client that moves the bytes itself, in place of reading or writing the server's disk."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from msgspec import Struct


class Upload(Struct, frozen=True, kw_only=True):
    source: str
    """A path on the client's machine, which may have wildcards."""
    compresses: bool
    overwrites: bool
    source_compression: str
    parallel: int
    exists: Callable[[str], bool]
    """Takes a file's name below the statement's path."""
    store: Callable[[str, Iterable[bytes]], None]
    """Likewise. Without `overwrites`, a file that exists is kept."""


class Download(Struct, frozen=True, kw_only=True):
    folder: str
    """On the client's machine."""
    files: Mapping[str, Path]
    """By their names in the stage."""
    parallel: int
