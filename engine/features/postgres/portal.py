"""A portal, or cursor: a statement with its values, whose rows are taken a few at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.results import Chunk, Result
from snowpond.engine.runtime.dispatch import Description


@dataclass
class Portal:
    text: str
    binds: Binds = NO_BINDS
    binary: Sequence[bool] = ()
    """The formats that the client asked for, as it gave them."""
    described: Description | None = None
    """What the client was told that it answers, before it ran."""
    is_cursor: bool = False
    """DECLARE made it, so it lasts until COMMIT or ROLLBACK even if DDL ends the transaction first."""
    is_held: bool = False
    """It outlasts its transaction."""
    result: Result | None = None
    _chunks: Iterator[Chunk] = field(default_factory=lambda: iter(()))
    _rest: Chunk = field(default_factory=list)

    def open(self, result: Result) -> Result:
        self.result, self._chunks = result, iter(result.chunks)
        return result

    def take(self, limit: int | None) -> Iterator[Chunk]:
        """The next rows, or all that are left. No chunk is empty."""
        while limit != 0 and self.has_more():
            chunk, self._rest = self._rest, []
            if limit is not None:
                chunk, self._rest = chunk[:limit], chunk[limit:]
                limit -= len(chunk)
            yield chunk

    def has_more(self) -> bool:
        while not len(self._rest):
            if (chunk := next(self._chunks, None)) is None:
                return False
            self._rest = chunk
        return True

    def close(self) -> None:
        self._chunks, self._rest = iter(()), []
        if self.result:
            self.result.close()
