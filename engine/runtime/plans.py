"""A statement, bound and ready to run, and the caches that spare doing that twice. Results are never cached."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from snowpond.engine.base.types import SqlType
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.roles import RoleGraph
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.identity import Principal
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.model.privileges import Requirement
from snowpond.engine.runtime.rights import Rights
from snowpond.engine.runtime.transaction import DefinitionChanged
from snowpond.engine.storage.journal import Edit

if TYPE_CHECKING:
    from snowpond.engine.runtime.dispatch import Statement
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

T = TypeVar("T")
Provider: TypeAlias = "Callable[[Session, Binds], object]"
"""Gives a parameter its value, each time that the plan runs."""

LONGEST_CACHED_TEXT = 20_000
_CACHE_SIZE = 1024


class Consumable(Struct, frozen=True):
    """Something that a write uses up by reading it: a stream."""

    target: CatalogObject
    consume: Callable[[Session], Edit]
    """Called under the target's lock, before the write. The edit commits with the rows."""


class TablesBound(Struct, frozen=True):
    """The tables that a statement's names stood for, and when they did."""

    ids: Sequence[int]
    catalog: Catalog
    version: int
    """The store's latest version when the statement was bound."""

    def check_current(self, engine: Engine) -> None:
        """Have the statement bound again if a table has since been both renamed and written.

        After `ALTER TABLE live SWAP WITH old; TRUNCATE old`, it would otherwise find LIVE empty, which it never was.
        """
        if engine.catalog.version != self.catalog.version:
            latest = engine.catalog.snapshot()
            moved = (table_id for table_id in self.ids if latest.has_moved(table_id, since=self.catalog))
            if any(engine.store.snapshot()[table_id] > self.version for table_id in moved):
                raise DefinitionChanged


class Plan(Struct, Generic[T], frozen=True):
    body: T
    providers: Mapping[str, Provider]
    consumables: Sequence[Consumable]
    notices: Sequence[str]
    bind_types: Mapping[str | int, SqlType | None]
    """The binds that it uses, and the names that it looked for in vain. It holds only while they have these types."""
    inferred_types: Mapping[int, SqlType]
    """What positional binds of unknown type were used as."""
    tables: TablesBound
    requirements: Sequence[Requirement]
    """They were checked while binding, which holds for as long as the plan is cached: see `rights.py`."""
    needs_warehouse: bool
    """It reads or writes a table. The warehouse is no part of the cache's key, so each run checks it."""

    def arguments(self, session: Session, binds: Binds) -> dict[str, object]:
        if self.needs_warehouse:
            session.require_warehouse()
        if not self.providers:
            return {}
        with session.catalog_snapshot():
            return {key: provide(session, binds) for key, provide in self.providers.items()}

    def fits(self, binds: Binds) -> bool:
        return all((value.type if (value := binds.find(key)) else None) == t for key, t in self.bind_types.items())


class LruCache(Generic[T]):
    """A mapping that forgets what was used least recently. Racing threads cost at worst a miss."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._items: OrderedDict[Hashable, T] = OrderedDict()

    def get(self, key: Hashable) -> T | None:
        try:
            self._items.move_to_end(key)
        except KeyError:
            return None
        return self._items.get(key)

    def put(self, key: Hashable, item: T) -> None:
        self._items[key] = item
        if len(self._items) > self._capacity:
            with suppress(KeyError):
                self._items.popitem(last=False)


class Caches:
    def __init__(self, catalog: Catalog) -> None:
        self.statements: LruCache[Statement] = LruCache(_CACHE_SIZE)
        self.plans: LruCache[Plan[Any]] = LruCache(_CACHE_SIZE)
        self._rights: LruCache[Rights] = LruCache(_CACHE_SIZE)
        self._catalog, self._catalog_version = catalog, catalog.version

    def rights(self, catalog: Catalog, principal: Principal, *, strict: bool) -> Rights:
        if (rights := self._rights.get((catalog.version, principal))) is None:
            rights = Rights(RoleGraph(catalog), principal, strict=strict)
            self._rights.put((rights.catalog.version, principal), rights)
        return rights

    def drop_outdated_plans(self) -> None:
        """A plan of an earlier catalog is never used again, and its snapshot would keep the undo log growing."""
        if self._catalog_version != self._catalog.version:
            self.plans, self._catalog_version = LruCache(_CACHE_SIZE), self._catalog.version
            self._rights = LruCache(_CACHE_SIZE)
