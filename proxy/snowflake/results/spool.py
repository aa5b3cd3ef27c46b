"""Encoded results, kept for their clients to fetch.

A client is told the size of every chunk before it gets a row, so a result cannot be streamed. It is written to a file
a batch at a time instead, which takes no more memory for many rows than for few.
"""

import secrets
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import TypeAlias

from msgspec import Struct, field

from snowpond.engine.api import Condition, Result, ResultColumn, Session, SqlError, StatementKind
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.messages import FileRange, Json
from snowpond.proxy.snowflake.results.arrow_rows import ArrowRows
from snowpond.proxy.snowflake.results.columns import arrays_of
from snowpond.proxy.snowflake.results.json_rows import JsonRows

Encoding: TypeAlias = ArrowRows | JsonRows
_FIRST_ROWS = 100
_BYTES_PER_COLUMN = 500
"""Roughly what is kept of a result besides its rows."""


class SpooledChunk(Struct, frozen=True):
    rows: int
    offset: int
    size: int


class SpooledResult(Struct, kw_only=True):
    query_id: str
    user: str
    kind: StatementKind
    columns: Sequence[ResultColumn]
    encoding: Encoding
    started: datetime
    """By the engine's clock."""
    inline: bytes = b""
    """The first rows, if they are few."""
    inline_rows: int = 0
    chunks: list[SpooledChunk] = field(default_factory=list)
    details: Json = field(default_factory=dict)
    """What else its answer says, such as the counts of a DML statement."""
    secret: str = field(default_factory=secrets.token_hex)
    """In the addresses of its chunks, and the name of their file."""
    created: float = 0

    @property
    def rows(self) -> int:
        return self.inline_rows + sum(chunk.rows for chunk in self.chunks)

    @property
    def disk_bytes(self) -> int:
        return self.chunks[-1].offset + self.chunks[-1].size if self.chunks else 0

    @property
    def memory_bytes(self) -> int:
        return len(self.inline) + _BYTES_PER_COLUMN * (1 + len(self.columns))


class Spool:
    """Any thread may use it."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self._folder, self._limits = folder, limits
        self._in_memory: OrderedDict[str, SpooledResult] = OrderedDict()
        self._on_disk: OrderedDict[str, SpooledResult] = OrderedDict()
        """Apart, so that many small results do not push out a large one that is still being fetched."""
        self._memory_bytes = self._disk_bytes = 0
        self._lock = Lock()

    def add(self, spooled: SpooledResult, session: Session, rows: Result) -> None:
        """Fill a new result with all of `rows`, and keep it."""
        try:
            self._write(spooled, _encoded(session, rows, spooled.encoding, self._limits.inline_bytes))
        except BaseException:
            self._path(spooled).unlink(missing_ok=True)
            raise
        spooled.created = monotonic()
        with self._lock:
            if spooled.chunks:
                self._on_disk[spooled.query_id] = spooled
                self._disk_bytes += spooled.disk_bytes + spooled.memory_bytes
            else:
                self._in_memory[spooled.query_id] = spooled
                self._memory_bytes += spooled.memory_bytes
        self.expire(spooled.created)

    def get(self, query_id: str) -> SpooledResult | None:
        return self._in_memory.get(query_id) or self._on_disk.get(query_id)

    def open_chunk(self, result: SpooledResult, index: int) -> FileRange | None:
        with self._lock:
            if result.query_id not in self._on_disk or not 0 <= index < len(result.chunks):
                return None
            return FileRange(self._path(result).open("rb"), result.chunks[index].offset, result.chunks[index].size)

    def expire(self, now: float) -> None:
        """Drop the oldest results, while they are too old or take too much room."""
        limits = self._limits

        def is_too_old(results: OrderedDict[str, SpooledResult]) -> bool:
            return bool(results) and next(iter(results.values())).created + limits.address_seconds <= now

        with self._lock:
            while self._memory_bytes > limits.all_inline_bytes or is_too_old(self._in_memory):
                self._memory_bytes -= self._in_memory.popitem(last=False)[1].memory_bytes
            while self._disk_bytes > limits.all_results_bytes or is_too_old(self._on_disk):
                _, oldest = self._on_disk.popitem(last=False)
                self._disk_bytes -= oldest.disk_bytes + oldest.memory_bytes
                self._path(oldest).unlink(missing_ok=True)

    def _path(self, result: SpooledResult) -> Path:
        return self._folder / f"result-{result.secret}"

    def _write(self, spooled: SpooledResult, chunks: Iterator[tuple[int, bytes]]) -> None:
        with ExitStack() as stack:
            file = None
            for rows, data in chunks:
                if not (file or spooled.inline) and len(data) <= self._limits.inline_bytes:
                    spooled.inline, spooled.inline_rows = data, rows
                    continue
                if spooled.disk_bytes + len(data) > self._limits.result_bytes:
                    message = f"The result is larger than the limit of {self._limits.result_bytes:,} bytes"
                    raise SqlError(message, Condition.LIMIT_EXCEEDED, hint="Use COPY INTO a stage.")
                file = file or stack.enter_context(self._path(spooled).open("wb"))
                file.write(data)
                spooled.chunks.append(SpooledChunk(rows, spooled.disk_bytes, len(data)))


def _encoded(session: Session, result: Result, encoding: Encoding, inline_bytes: int) -> Iterator[tuple[int, bytes]]:
    """Each chunk, after its number of rows. One that is too large is cut in two.

    The first is cut so that some rows go inline. Connector 4 can deadlock if the first rows that it ever reads are
    read by several of its threads at once.
    """
    types = [column.type for column in result.columns]
    chunk_bytes, is_first = session.parameters["CLIENT_RESULT_CHUNK_SIZE"] * 2**20, True
    for chunk in filter(len, result.chunks):
        parts = [arrays_of(chunk, types)]
        while parts:
            session.check_cancelled()
            arrays = parts.pop()
            rows, data = len(arrays[0]), encoding.encode(arrays, result.columns)
            if rows == 1 or len(data) <= (inline_bytes if is_first else chunk_bytes):
                is_first = False
                yield rows, data
            else:
                cut = min(rows // 2, _FIRST_ROWS) if is_first else rows // 2
                parts += [array[cut:] for array in arrays], [array[:cut] for array in arrays]
