"""Compressed files, a piece at a time, so that memory does not depend on what one unpacks to."""

import bz2
import gzip
import re
import shutil
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.loading.stages.paths import PIECE

NONE = "NONE"
EXTENSIONS = {
    "GZIP": ".gz",
    "BZ2": ".bz2",
    "BROTLI": ".br",
    "ZSTD": ".zst",
    "DEFLATE": ".deflate",
    "RAW_DEFLATE": ".raw_deflate",
    NONE: "",
}
_SIGNATURES = {
    "GZIP": rb"\x1f\x8b",
    "BZ2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "ZSTD": rb"\x28\xb5\x2f\xfd",
    "DEFLATE": rb"\x78[\x01\x9c\xda]",
    "PARQUET": rb"PAR1[\x00\x15]",
}
_WINDOWS = {"DEFLATE": zlib.MAX_WBITS, "RAW_DEFLATE": -zlib.MAX_WBITS, "GZIP": zlib.MAX_WBITS + 16}


def detect(path: Path) -> str:
    """One of `EXTENSIONS`, or PARQUET, which is compressed within. Two kinds have no signature, but only a name."""
    with path.open("rb") as file:
        start = file.read(10)
    by_name = (kind for kind in ("BROTLI", "RAW_DEFLATE") if path.name.endswith(EXTENSIONS[kind]))
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, start)), None) or next(by_name, NONE)


def unpacked(path: Path, compression: str) -> Iterator[bytes]:
    with path.open("rb") as file:
        try:
            if compression in ("DEFLATE", "RAW_DEFLATE"):
                yield from _inflated(file, _WINDOWS[compression])
            else:
                yield from iter(partial(_reader(file, compression).read, PIECE), b"")
        except (OSError, EOFError, zlib.error) as error:
            message = f"Invalid data encountered during decompression, compression type used: '{compression}': {error}"
            hint = "Set COMPRESSION to how the file is compressed, or to AUTO."
            raise SqlError(message, Condition.BAD_COMPRESSION, hint=hint) from None


def pack(source: Path, target: Path, compression: str) -> None:
    """The same content always gives the same bytes."""
    with source.open("rb") as plain, target.open("wb") as packed:
        if compression in ("BROTLI", "ZSTD"):
            import pyarrow

            with pyarrow.CompressedOutputStream(packed, compression.lower()) as stream:
                shutil.copyfileobj(plain, stream, PIECE)
        elif compression == NONE:
            shutil.copyfileobj(plain, packed, PIECE)
        else:
            packer: Any = bz2.BZ2Compressor() if compression == "BZ2" else zlib.compressobj(wbits=_WINDOWS[compression])
            packed.writelines(map(packer.compress, iter(partial(plain.read, PIECE), b"")))
            packed.write(packer.flush())


def _reader(file: IO[bytes], compression: str) -> Any:
    if compression in ("BROTLI", "ZSTD"):
        import pyarrow

        return pyarrow.CompressedInputStream(file, compression.lower())
    return gzip.open(file) if compression == "GZIP" else bz2.open(file) if compression == "BZ2" else file


def _inflated(file: IO[bytes], window: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window)
    while not inflater.eof:
        packed = inflater.unconsumed_tail or file.read(PIECE)
        if not (piece := inflater.decompress(packed, PIECE)) and not packed:
            raise EOFError("the file ends too soon")
        yield piece
