"""A result as COPY's data, a message for each row."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from snowpond.engine.api import Chunk, ResultColumn
from snowpond.engine.features.postgres.api import CopyFormat, marked
from snowpond.proxy.postgres.copying.reading import SIGNATURE
from snowpond.proxy.postgres.encoding.rows import RowWriter
from snowpond.proxy.postgres.protocol.backend import message

_DATA = b"d"
_CONTROLS = {b"\b": b"b", b"\f": b"f", b"\n": b"n", b"\r": b"r", b"\t": b"t", b"\v": b"v"}


def binary_data(chunks: Iterable[Chunk], outputs: Sequence[ResultColumn], zone: str) -> Iterator[bytes | memoryview]:
    """As in PostgreSQL, the header shares a message with what follows it: ADBC counts on that."""
    writer, header = RowWriter(outputs, [True] * len(outputs), zone, _DATA), SIGNATURE + bytes(8)
    for chunk in chunks:
        if header:
            yield message(_DATA, header + bytes(writer.messages(chunk[:1]))[5:])
            chunk, header = chunk[1:], b""
        yield writer.messages(chunk)
    yield message(_DATA, header + b"\xff\xff")


def text_data(
    chunks: Iterable[Chunk], outputs: Sequence[ResultColumn], zone: str, names: list[str], copy_format: CopyFormat
) -> Iterator[bytes]:
    writer, null, delimiter = (
        RowWriter(outputs, [False] * len(outputs), zone),
        copy_format.null.encode(),
        copy_format.delimiter.encode(),
    )
    shields = [_shield(copy_format, always) for always in marked(copy_format.force_quote, names)]
    if copy_format.header:
        shield = _shield(copy_format, always=False)
        yield message(_DATA, delimiter.join(shield(name.encode()) for name in names) + b"\n")
    for chunk in chunks:
        columns = [
            [null if cell is None else shield(cell) for cell in cells]
            for shield, cells in zip(shields, writer.cells(chunk), strict=True)
        ]
        yield b"".join([message(_DATA, delimiter.join(row) + b"\n") for row in zip(*columns, strict=True)])


def _shield(copy_format: CopyFormat, always: bool) -> Callable[[bytes], bytes]:
    """Escapes or quotes a value, so that it cannot be taken for a delimiter, a NULL or the end of the data."""
    delimiter, quote, escape = copy_format.delimiter.encode(), copy_format.quote.encode(), copy_format.escape.encode()
    if copy_format.format == "text":
        special = re.compile(b"[%s]" % re.escape(b"".join([*_CONTROLS, b"\\", delimiter])))
        return lambda cell: special.sub(lambda found: b"\\" + _CONTROLS.get(found[0], found[0]), cell)
    special, inner = (re.compile(b"[%s]" % re.escape(signs)) for signs in (delimiter + quote + b"\r\n", quote + escape))
    reserved = copy_format.null.encode(), b"\\."

    def quoted(cell: bytes) -> bytes:
        if always or cell in reserved or special.search(cell):
            return quote + inner.sub(lambda found: escape + found[0], cell) + quote
        return cell

    return quoted
