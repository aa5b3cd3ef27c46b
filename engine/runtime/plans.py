"""A statement, bound and ready to run, and the caches that spare doing that twice. Results are never cached."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import field
from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from snowpond.engine.base.data import Struct, dataclass
from snowpond.engine.base.types import SqlType
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.storage.journal import Edit

if TYPE_CHECKING:
    from snowpond.engine.runtime.dispatch import Statement
    from snowpond.engine.runtime.session import Session

T = TypeVar("T")
Provider: TypeAlias = "Callable[[Session, Binds], object]"
"""Gives a parameter its value, each time that the plan runs."""

LONGEST_CACHED_TEXT = 20_000


class Consumable(Struct, frozen=True):
    """Something that a write uses up by reading it: a stream."""

    target: CatalogObject
    consume: Callable[[Session], Edit]
    """Called under the target's lock, before the write. The edit commits with the rows."""


class Plan(Struct, Generic[T], frozen=True):
    body: T
    providers: Mapping[str, Provider]
    consumables: Sequence[Consumable]
    notices: Sequence[str]
    bind_types: Mapping[str | int, SqlType | None]
    """The binds that it uses, and the names that it looked for in vain. It holds only while they have these types."""
    inferred_types: Mapping[int, SqlType]
    """What positional binds of unknown type were used as."""

    def arguments(self, session: Session, binds: Binds) -> dict[str, object]:
        return {key: provide(session, binds) for key, provide in self.providers.items()}

    def fits(self, binds: Binds) -> bool:
        return all((value.type if (value := binds.find(key)) else None) == t for key, t in self.bind_types.items())


class Recent(Generic[T]):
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


@dataclass
class Caches:
    statements: Recent[Statement] = field(default_factory=lambda: Recent(1024))
    plans: Recent[Plan[Any]] = field(default_factory=lambda: Recent(1024))
