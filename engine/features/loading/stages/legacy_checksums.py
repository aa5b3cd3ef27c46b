"""The checksums in stores of format 1: a CRC-32 and the size. With them, an upgrade loads no file again."""

import struct
import zlib
from functools import lru_cache
from pathlib import Path

from snowpond.engine.features.loading.stages.paths import pieces_of

_DIGITS = 20
_GZIP_TRAILER = struct.Struct("<II")
_LONGEST_STORED_BLOCK = 2**16


def is_legacy(checksum: str) -> bool:
    return len(checksum) == _DIGITS


def checksum_of(path: Path) -> str:
    crc = size = 0
    for piece in pieces_of(path):
        crc, size = zlib.crc32(piece, crc), size + len(piece)
    return f"{crc:08x}{size:012x}"


@lru_cache(maxsize=4096)
def reliable_checksum_of(path: Path, content_key: str) -> str | None:
    """None for a gzip file that holds its content as it is, followed by its CRC: all those of a size have one CRC."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _LONGEST_STORED_BLOCK - _GZIP_TRAILER.size, 0))
        tail = file.read()
    if body := tail[: -_GZIP_TRAILER.size]:
        crc, size = _GZIP_TRAILER.unpack_from(tail, len(body))
        if size and zlib.crc32(body[-size:]) == crc:
            return None
    return checksum_of(path)
