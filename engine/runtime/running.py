"""The statement that a session is running."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from msgspec import Struct, field

from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.model.statement_kinds import UNKNOWN, StatementKind
from snowpond.engine.storage.versions import ReadView


class RunningStatement(Struct):
    """What it reads of the world, it reads once."""

    id: str
    """Empty if it stays out of the history."""
    started: datetime
    outer: RunningStatement | None = None
    """The statement that this is a part of: see `Session.substatement`."""
    streamed: bool = False
    """The caller reads the result piece by piece."""
    kind: StatementKind = UNKNOWN
    catalog: Catalog | None = None
    """Set within `Session.catalog_snapshot`."""
    read_view: ReadView = field(default_factory=ReadView)
    lasting_effects: int = 0
    diagnoses: list[Callable[[SqlError], SqlError | None]] = field(default_factory=list)
    """Checks that cost too much to make before a failure, such as of each value of a Parquet file."""
    notices: set[str] = field(default_factory=set)
    """Those that it has sent, since it may have cause for one several times."""

    @contextmanager
    def diagnosing(self) -> Iterator[None]:
        """If the block fails, raise the real cause, where one of `diagnoses` finds it."""
        try:
            yield
        except SqlError as error:
            while self.diagnoses:
                if cause := self.diagnoses.pop()(error):
                    raise cause from None
            raise

    def mark_not_retryable(self) -> None:
        """Call it before doing what a failure would not undo, such as sending rows. See `retries`."""
        statement: RunningStatement | None = self
        while statement:
            statement.lasting_effects += 1
            statement = statement.outer
