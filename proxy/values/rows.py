"""Rows as DataRow messages."""

from collections.abc import Sequence

from snowpond.engine.duck.values import batch_rows
from snowpond.engine.results import Chunk
from snowpond.engine.types import SqlType
from snowpond.proxy.values.text import text_writer

_NULL = b"\xff\xff\xff\xff"


def data_rows(chunk: Chunk, types: Sequence[SqlType], zone: str) -> bytes:
    writers = [text_writer(type_, zone) for type_ in types]
    parts = []
    for row in chunk if isinstance(chunk, list) else batch_rows(chunk, types):
        body = len(types).to_bytes(2)
        for write, value in zip(writers, row, strict=True):
            body += _NULL if value is None else len(cell := write(value).encode()).to_bytes(4) + cell
        parts.append(b"D" + (len(body) + 4).to_bytes(4) + body)
    return b"".join(parts)
