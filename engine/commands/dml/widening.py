"""Makes room when a write meets a value that its column cannot hold: see `duck/integers.py` and `nanoseconds.py`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from snowpond.engine.base.data import replace
from snowpond.engine.duck import sql
from snowpond.engine.duck.integers import NeedsWidening
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import DefinitionChanged
from snowpond.engine.storage import layout

T = TypeVar("T")
AnyTable = TypeVar("AnyTable", bound=Table)


def widened_until_it_fits(table: AnyTable, write: Callable[[AnyTable], T]) -> T:
    """For a write that commits the table's definition with its rows, as CREATE ... AS and a refresh do."""
    while True:
        try:
            return write(table)
        except NeedsWidening as event:
            table = _widened(table, event.slot)


@contextmanager
def widening(session: Session, written: Table) -> Iterator[None]:
    """For any other write. The wider column is committed at once, and the statement is bound and run again."""
    try:
        yield
    except NeedsWidening as event:
        with session.catalog.lock, session.engine.store.latched(written.id):
            if old := session.catalog.live(Table, written.id):
                new = _widened(old, event.slot)
                session.engine.store.commit(None, lifetimes.steps(retyping(old, new)), [session.catalog.put(new)])
        raise DefinitionChanged from None


def retyping(old: Table, new: Table) -> list[sql.Tree]:
    """The statements that widen the stored columns of `old` to those of `new`."""
    pairs = zip(old.columns, new.columns, strict=True)
    return [each for before, after in pairs if before != after for each in layout.retype(new.id, before, after)]


def _widened(table: AnyTable, slot: str) -> AnyTable:
    columns = (replace(c, type=c.type.widened()) if c.slot == slot else c for c in table.columns)
    return replace(table, columns=tuple(columns))
