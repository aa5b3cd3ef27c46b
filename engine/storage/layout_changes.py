"""Readers take no lock, so a column can be dropped or widened, or a table erased, between binding and running."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event


class LayoutChanges:
    """The commits that change DuckDB's tables and the catalog together. DuckDB shows each a moment earlier."""

    def __init__(self) -> None:
        self.latest = Event()
        """Identifies the last change that the catalog shows."""
        self._under_way: set[Event] = set()

    @contextmanager
    def in_progress(self) -> Iterator[None]:
        ended = Event()
        self._under_way.add(ended)
        try:
            yield
            self.latest = ended
        finally:
            self._under_way.discard(ended)
            ended.set()

    def happened_since(self, change: Event) -> bool:
        """Whether there has been a change after `change`, an earlier `latest`. It waits for those under way."""
        for each in self._under_way.copy():
            each.wait()
        return self.latest is not change
