"""The end of an object: dropped, and later gone for good."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import SqlError
from snowpond.engine.duck import sql
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.store import Step

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

Consequence = Callable[["Engine", CatalogObject], Iterable[Edit]]
ON_DROP: list[Consequence] = []
"""Each is called with every object that is dropped or replaced, and gives the edits that must go with that."""
ON_ERASE: list[Consequence] = []
"""Each is called with every object that goes for good, and gives the edits that forget what it kept about it."""


def steps(statements: Iterable[sql.Tree]) -> list[Step]:
    return [Step(sql.render(statement)) for statement in statements]


def drop(engine: Engine, target: CatalogObject, also: Sequence[Edit] = (), *, version: int | None = None) -> None:
    """Drop `target`, in one commit that starts with `also`. Hold the catalog's lock."""
    edits = [*also, *(edit for consequence in ON_DROP for edit in consequence(engine, target))]
    if target.SUPPORTS_UNDROP and target.session_id is None:
        marked = replace(target, dropped_on=engine.clock.now(), dropped_version=version or engine.store.next_version())
        engine.store.save(*edits, engine.catalog.put(marked))
    else:
        erase(engine, target, edits)


def erase(engine: Engine, target: CatalogObject, also: Sequence[Edit] = ()) -> None:
    """Remove `target`, all that it holds and all their rows. Hold the catalog's lock."""
    doomed = [target]
    for each in doomed:
        doomed += engine.catalog.children(each.id, CatalogObject, dropped=True)
    edits = list(also)
    for each in doomed:
        edits += engine.catalog.remove(each)
        edits += [edit for consequence in ON_ERASE for edit in consequence(engine, each)]
    tables = [each.id for each in doomed if isinstance(each, Table)]
    with engine.store.latched(*tables):
        engine.store.commit(None, steps(part for table in tables for part in layout.drop(table)), edits)


def drop_temporary_objects(session: Session) -> None:
    if session.engine.catalog.has_temporary_objects(session.id):
        _erase_all(session.engine, lambda each: each.session_id == session.id)
        session.engine.catalog.forget_session(session.id)


def clear_leftovers(engine: Engine) -> None:
    """Remove what a crash left behind: temporary objects, and rows that were never given a name."""
    if engine.is_new:
        return
    _erase_all(engine, lambda each: each.session_id is not None)
    names = [name for (name,) in engine.store.run("SELECT table_name FROM duckdb_tables()")]
    stored = {int(name[1:]) for name in names if name[1:].isdigit()}
    for table_id in stored - {table.id for table in engine.catalog.all(Table, dropped=True)}:
        with suppress(SqlError):  # on a full disk, it is left for the next start
            engine.store.commit(None, steps(layout.drop(table_id)))


def _erase_all(engine: Engine, is_doomed: Callable[[CatalogObject], bool]) -> None:
    with engine.catalog.lock, suppress(SqlError):  # on a full disk, it is left for the next start
        for each in filter(is_doomed, engine.catalog.all(CatalogObject, dropped=True)):
            erase(engine, each)
