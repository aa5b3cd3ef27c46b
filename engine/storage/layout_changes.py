"""Readers take no lock, so a column can be dropped or widened, or a table erased, between binding and running."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event

import duckdb

from snowpond.engine.base.errors import Condition, SqlError


class LayoutChanges:
    """The commits that change DuckDB's tables and the catalog together. DuckDB shows each a moment earlier."""

    def __init__(self) -> None:
        self.latest = Event()
        """Stands for the last one that was published."""
        self._under_way: set[Event] = set()

    @contextmanager
    def making_one(self) -> Iterator[None]:
        ended = Event()
        self._under_way.add(ended)
        try:
            yield
            self.latest = ended
        finally:
            self._under_way.discard(ended)
            ended.set()

    def may_explain(self, error: SqlError, *, since: Event) -> bool:
        """Whether what was bound after the change `since` may have failed only for being out of date."""
        is_missing = isinstance(error.__cause__, duckdb.BinderException | duckdb.CatalogException)
        is_too_wide = isinstance(error.__cause__, duckdb.Error | OSError) and error.is_a(Condition.OUT_OF_RANGE)
        if not (is_missing or is_too_wide):
            return False
        for change in self._under_way.copy():
            change.wait()
        return self.latest is not since
