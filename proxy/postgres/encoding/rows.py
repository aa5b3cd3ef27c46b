"""A result's rows as messages: a few rows one by one, and many by column."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

from snowpond.engine.api import Chunk, ResultColumn, Row, batch_rows, beyond_calendar
from snowpond.engine.features.postgres.api import binary_writer, sent_as, text_writer
from snowpond.proxy.postgres.encoding import columns

Messages: TypeAlias = bytes | memoryview

_NULL = (-1).to_bytes(4, signed=True)
_FEW_ROWS = 100
_MANY_ROWS = 10_000
_ENCODERS = 2


class RowWriter:
    """DataRow and the CopyData of a binary COPY have one layout: a count, then each value after its length."""

    def __init__(self, outputs: Sequence[ResultColumn], binary: Sequence[bool], zone: str, code: bytes = b"D") -> None:
        self._types, self._binary, self._zone, self._code = [each.type for each in outputs], binary, zone, code
        self._writers = [_writer(each, is_binary, zone) for each, is_binary in zip(outputs, binary, strict=True)]

    def messages(self, chunk: Chunk) -> Messages:
        try:
            if isinstance(chunk, list):
                return b"".join(map(self._message, chunk))
            if len(chunk) <= _FEW_ROWS:
                return b"".join(map(self._message, batch_rows(chunk, self._types)))
            return columns.messages(self._code, self._arrays(chunk))
        except OverflowError:
            raise beyond_calendar() from None

    def stream(self, chunks: Iterator[Chunk]) -> Generator[tuple[int, Messages], None, None]:
        """Each chunk's number of rows, and its messages. Those of a long result are encoded ahead, on other cores."""
        for chunk in chunks:
            yield len(chunk), self.messages(chunk)
            if len(chunk) >= _MANY_ROWS:
                yield from self._ahead(chunks)

    def cells(self, chunk: Chunk) -> list[list[bytes | None]]:
        """The values alone, a list for each column."""
        try:
            if not isinstance(chunk, list):
                return [array.to_pylist() for array in self._arrays(chunk)]
            writers = enumerate(self._writers)
            return [[None if row[i] is None else write(row[i]) for row in chunk] for i, write in writers]
        except OverflowError:
            raise beyond_calendar() from None

    def _ahead(self, chunks: Iterator[Chunk]) -> Iterator[tuple[int, Messages]]:
        pending: deque[Future[tuple[int, Messages]]] = deque()
        with ThreadPoolExecutor(_ENCODERS, thread_name_prefix="snowpond-encoder") as pool:
            for chunk in chunks:
                pending.append(pool.submit(lambda each: (len(each), self.messages(each)), chunk))
                if len(pending) > _ENCODERS:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    def _arrays(self, batch: Any) -> list[columns.Array]:
        return [
            columns.encoded(batch.select([index]), type_, self._binary[index], self._zone, self._writers[index])
            for index, type_ in enumerate(self._types)
        ]

    def _message(self, row: Row) -> bytes:
        parts = [len(row).to_bytes(2)]
        for write, value in zip(self._writers, row, strict=True):
            parts.append(_NULL if value is None else len(cell := write(value)).to_bytes(4) + cell)
        body = b"".join(parts)
        return self._code + (len(body) + 4).to_bytes(4) + body


def _writer(column: ResultColumn, is_binary: bool, zone: str) -> Callable[[Any], bytes]:
    if is_binary:
        return binary_writer(column.type, zone, sent_as(column))
    write = text_writer(column.type, zone)
    return lambda value: write(value).encode()
