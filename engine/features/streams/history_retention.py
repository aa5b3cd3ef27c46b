"""Garbage collection of old row versions and dropped objects, once retention has passed and no reader needs them."""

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

VERSIONS_NEEDED: list[Callable[[Engine], Iterable[tuple[int, int]]]] = []
"""One for each kind of reader, such as streams. It gives (table id, version) for what it must still be able to read."""


def purge(engine: Engine) -> None:
    expire_stale_streams(engine)
    _erase_expired_objects(engine)
    # A stream created after this line starts no earlier than retention reaches, or than a stream that is counted here.
    now = engine.clock.now()
    needed: dict[int, int] = {}
    for versions_needed in VERSIONS_NEEDED:
        for table_id, version in versions_needed(engine):
            needed[table_id] = min(version, needed.get(table_id, version))
    for table in engine.catalog.all(Table):
        reach = first_version_at(now - retention(engine.catalog, table)) - 1
        _purge_table(engine, table.id, min(reach, needed.get(table.id, reach)))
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


def _versions_needed_by_streams(engine: Engine) -> Iterator[tuple[int, int]]:
    for stream in engine.catalog.all(Stream, dropped=True):
        if (offset := offsets(engine).get(stream.id)) and not offset.expired:
            yield from offset.versions.items()


VERSIONS_NEEDED.append(_versions_needed_by_streams)
