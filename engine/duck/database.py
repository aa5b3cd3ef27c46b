"""The one open DuckDB database, locked down, with its pool of cursors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias

import duckdb

from snowpond.engine.duck import sql
from snowpond.engine.duck.faults import MARK, translated
from snowpond.engine.errors import SqlError

if TYPE_CHECKING:
    from pyarrow import RecordBatch

Arguments: TypeAlias = Mapping[str, object]

STAGING = "staging"
"""An attached in-memory database. Unlike a TEMP table, what is in it can be seen from every cursor."""
_BATCH_ROWS = 65_536
_CONFIGURATION: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "allow_community_extensions": False,
    "python_enable_replacements": False,
    "checkpoint_threshold": "1MB",  # recovery from a crash replays this much
    "default_block_size": 16_384,  # a small table takes at least one block
}


@dataclass(frozen=True)
class PythonFunction:
    """A function that DuckDB calls back, row by row unless `vectorized`. It may raise SqlError."""

    name: str
    function: Callable[..., Any]
    parameters: Sequence[str]
    returns: str
    volatile: bool = False
    vectorized: bool = False
    """It takes and returns Arrow arrays."""


class Cursor:
    """One DuckDB connection. It raises SqlError and nothing of DuckDB's."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        self._time_zone = ""

    def run(self, statement: str | sql.Tree, arguments: Arguments | None = None) -> list[tuple[Any, ...]]:
        try:
            text = statement if isinstance(statement, str) else sql.render(statement)
            return self.connection.execute(text, arguments or None).fetchall()
        except duckdb.Error as error:
            raise translated(error) from error

    def first_rows(self, statement: str, arguments: Arguments, count: int | None) -> list[tuple[Any, ...]]:
        """At most `count` rows, if there is one. The rest are never computed."""
        if count is None:
            return self.run(statement, arguments)
        try:
            rows = self.connection.execute(statement, arguments or None).fetchmany(count)
            if len(rows) == count:
                self.connection.execute("SELECT 1").fetchall()  # drops the open result
            return rows
        except duckdb.Error as error:
            raise translated(error) from error

    def batches(self, statement: str, arguments: Arguments) -> Iterator[RecordBatch]:
        try:
            yield from self.connection.sql(statement, params=arguments or None).to_arrow_reader(_BATCH_ROWS)
        except (duckdb.Error, OSError) as error:
            raise translated(error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN")
        try:
            yield
            self.run("COMMIT")
        except BaseException:
            with suppress(duckdb.Error):  # a failed COMMIT has rolled back already
                self.connection.rollback()
            raise

    def use_time_zone(self, zone: str) -> None:
        if zone != self._time_zone:
            self.run("SET TimeZone = $zone", {"zone": zone})
            self._time_zone = zone

    def interrupt(self) -> None:
        with suppress(duckdb.Error):
            self.connection.interrupt()


class Database:
    def __init__(self, file: Path | None, scratch: Path, folders: Sequence[Path], memory_limit: str | None) -> None:
        """DuckDB may spill to `scratch`, and read and write in `folders`."""
        limits = {"memory_limit": memory_limit} if memory_limit else {}
        configuration = {**_CONFIGURATION, **limits, "temp_directory": str(scratch / "spill")}
        self._root = duckdb.connect(file or ":memory:", config=configuration)
        self._root.execute(f"ATTACH ':memory:' AS {STAGING}")
        self._root.execute("SET GLOBAL ieee_floating_point_ops = false")  # or 1 / 0 is infinity
        self._root.execute("SET allowed_directories = $1", [[f"{folder}/" for folder in (scratch, *folders)]])
        self._root.execute("SET enable_external_access = false")
        self._root.execute("SET allowed_configs = ['TimeZone']")
        self._root.execute("SET lock_configuration = true")
        self._idle: list[Cursor] = []
        self._functions: set[str] = set()
        self._lock = Lock()

    @contextmanager
    def cursor(self, time_zone: str = "UTC") -> Iterator[Cursor]:
        with self._lock:
            cursor = self._idle.pop() if self._idle else Cursor(self._root.cursor())
        try:
            cursor.use_time_zone(time_zone)
            yield cursor
        except BaseException:
            cursor.connection.close()  # it may hold an unread result
            raise
        self._idle.append(cursor)

    def provide(self, callback: PythonFunction) -> None:
        """Make `callback` callable. Done on first need, since DuckDB then imports NumPy."""

        @wraps(callback.function)
        def marking_errors(*arguments: Any) -> Any:
            try:
                return callback.function(*arguments)
            except SqlError as error:
                raise RuntimeError(f"{MARK}{error.state}{error.message}") from None

        with self._lock:
            if callback.name not in self._functions:
                modes: dict[str, Any] = {
                    "type": "arrow" if callback.vectorized else "native",
                    "null_handling": "special",
                }
                parameters: list[Any] = [duckdb.sqltype(name) for name in callback.parameters]
                returns = duckdb.sqltype(callback.returns)
                self._root.create_function(
                    callback.name, marking_errors, parameters, returns, side_effects=callback.volatile, **modes
                )
                self._functions.add(callback.name)

    def close(self) -> None:
        self._root.close()
