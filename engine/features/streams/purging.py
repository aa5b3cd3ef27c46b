"""Forgets the history, and the dropped objects, that nothing can ask for any more."""

from collections.abc import Callable, Iterable, Iterator

from snowpond.engine.base.data import replace
from snowpond.engine.commands.objects.dropping import retention
from snowpond.engine.duck import sql
from snowpond.engine.features.time_travel.stream import Stream, expire_stale_streams, offsets
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage import layout
from snowpond.engine.storage.store import Step
from snowpond.engine.storage.versions import first_version_at

HOLDS: list[Callable[[Engine], Iterable[tuple[int, int]]]] = []
"""Each gives the ids of tables, with a version of each that it must still be able to read."""


def purge(engine: Engine) -> None:
    expire_stale_streams(engine)
    _erase_expired_objects(engine)
    # A stream created after this line starts no earlier than retention reaches, or than a stream that is counted here.
    now = engine.clock.now()
    held: dict[int, int] = {}
    for holds in HOLDS:
        for table_id, version in holds(engine):
            held[table_id] = min(version, held.get(table_id, version))
    for table in engine.catalog.all(Table):
        reach = first_version_at(now - retention(engine.catalog, table)) - 1
        _purge_table(engine, table.id, min(reach, held.get(table.id, reach)))
    engine.store.compact()


def _purge_table(engine: Engine, table_id: int, until: int) -> None:
    store, catalog = engine.store, engine.catalog
    if not store.has_history_until(table_id, until):
        return
    with catalog.lock, store.latched(table_id):
        if table := catalog.live(Table, table_id):
            marked = replace(table, purged_until=max(until, table.purged_until))
            store.commit(None, [Step(sql.render(layout.purge(table_id, until)))], [catalog.put(marked)])


def _erase_expired_objects(engine: Engine) -> None:
    catalog, now = engine.catalog, engine.clock.now()
    with catalog.lock:
        for each in catalog.all(CatalogObject, dropped=True):
            if each.dropped_on and catalog.get(each.id) and now >= each.dropped_on + retention(catalog, each):
                lifetimes.erase(engine, each)


def _held_by_streams(engine: Engine) -> Iterator[tuple[int, int]]:
    for stream in engine.catalog.all(Stream, dropped=True):
        if (offset := offsets(engine).get(stream.id)) and not offset.expired:
            yield from offset.versions.items()


HOLDS.append(_held_by_streams)
