"""Large results that RESULT_SCAN must find, kept as Parquet. That is how a client reads what it ran asynchronously."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from snowpond.engine.duck import sql
from snowpond.engine.model.results import Chunk, Result, ResultColumn

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine

_ALL_FILES_BYTES = 8 * 2**30


class ResultFile(Struct, frozen=True):
    path: Path
    size: int
    columns: Sequence[ResultColumn]

    def query(self, slots: Sequence[str]) -> sql.Tree:
        items = [
            sql.alias(sql.cast(sql.column(f"c{index}"), column.type), slot)
            for index, (column, slot) in enumerate(zip(self.columns, slots, strict=True))
        ]
        return sql.template("SELECT $1 FROM read_parquet($2, hive_partitioning = FALSE)", items, str(self.path))


class ResultFiles:
    """The latest ones, under a budget of bytes. Get it by `engine.service`."""

    def __init__(self, engine: Engine) -> None:
        self._folder = engine.store.folder.scratch
        self._files: OrderedDict[str, ResultFile] = OrderedDict()
        self._lock = Lock()

    def get(self, query_id: str) -> ResultFile | None:
        return self._files.get(query_id)

    def keep(self, result: Result) -> None:
        """Write a streamed result down as it is read. One that is not streamed is small, and is kept in memory."""
        if not isinstance(result.chunks, list):
            result.chunks = self._writing(result.query_id, result.columns, result.chunks)

    def _writing(self, query_id: str, columns: Sequence[ResultColumn], batches: Iterable[Any]) -> Iterator[Chunk]:
        from pyarrow import parquet

        path, writer = self._folder / f"{query_id}.parquet", None
        try:
            with ExitStack() as stack:
                for batch in batches:
                    named = batch.rename_columns([f"c{index}" for index in range(len(columns))])
                    writer = writer or stack.enter_context(closing(parquet.ParquetWriter(path, named.schema)))
                    writer.write_batch(named)
                    yield batch
        except BaseException:
            path.unlink(missing_ok=True)
            raise
        with self._lock:
            self._files[query_id] = ResultFile(path, path.stat().st_size, columns)
            while sum(file.size for file in self._files.values()) > _ALL_FILES_BYTES:
                self._files.popitem(last=False)[1].path.unlink()
