"""What a statement answers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from snowpond.engine.base.data import Struct
from snowpond.engine.base.settings import Style
from snowpond.engine.base.types import BIGINT, TEXT, SqlType
from snowpond.engine.duck.values import batch_rows

if TYPE_CHECKING:
    from pyarrow import RecordBatch

Row: TypeAlias = tuple[Any, ...]
Chunk: TypeAlias = "list[Row] | RecordBatch"
"""Some rows of a result: Python values, or Arrow columns of the types in `duck.sql.physical`."""


class Heading(Struct, frozen=True):
    name: str
    type: SqlType
    quoted: bool = False

    def label(self, style: Style) -> str:
        return self.name if self.quoted or style is Style.SNOWFLAKE else self.name.lower()


def headings(names: str, types: Mapping[str, SqlType] | None = None) -> tuple[Heading, ...]:
    """Headings from comma-separated names. A column is text unless `types` says otherwise."""
    return tuple(Heading(name, (types or {}).get(name, TEXT)) for name in map(str.strip, names.split(",")))


class Result(Struct):
    command: str
    """PostgreSQL's word for the statement: SELECT, INSERT, CREATE TABLE."""
    columns: Sequence[Heading]
    chunks: Iterable[Chunk]
    """A list, unless the result is streamed: then it can be read once."""
    shown: bool = True
    """False if clients get only the command tag, and the rows are there for RESULT_SCAN."""
    affected: int | None = None
    query_id: str = ""
    close: Callable[[], None] = lambda: None
    """Frees a streamed result that will not be read to its end."""

    @classmethod
    def table(cls, columns: Sequence[Heading], rows: Iterable[Row], command: str = "SELECT") -> Result:
        return cls(command, columns, [list(rows)])

    @classmethod
    def status(cls, command: str, message: str = "Statement executed successfully.") -> Result:
        return cls(command, headings("status"), [[(message,)]], shown=False)

    @classmethod
    def counts(cls, command: str, counts: Mapping[str, int], affected: int) -> Result:
        columns = [Heading(name, BIGINT) for name in counts]
        return cls(command, columns, [[tuple(counts.values())]], shown=False, affected=affected)

    def rows(self) -> Iterator[Row]:
        for chunk in self.chunks:
            yield from chunk if isinstance(chunk, list) else batch_rows(chunk, [c.type for c in self.columns])
