"""All objects, in memory, by id and by name. Reading takes no lock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, count
from threading import RLock
from typing import TypeVar

import msgspec

from snowpond.engine.base.data import replace
from snowpond.engine.catalog.alphabet import Alphabet
from snowpond.engine.model.objects import ACCOUNT_ID, KINDS, CatalogObject, ParameterValue
from snowpond.engine.model.parameters import PARAMETERS
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.store import Store
from snowpond.engine.syntax.names import spelled

Object = TypeVar("Object", bound=CatalogObject)
_NameKey = tuple[int, str, str]
_COLLECTION = "catalog/"


class Catalog:
    def __init__(self, store: Store) -> None:
        self.lock = RLock()
        """Held from reading an object to committing its change. Take it last of the locks, and before any latch."""
        self.version = 0
        """Rises with every change, so that what was derived from the catalog can be kept until then."""
        self._objects: dict[int, CatalogObject] = {}
        self._children: defaultdict[int, dict[int, CatalogObject]] = defaultdict(dict)
        self._kinds: defaultdict[type[CatalogObject], dict[int, CatalogObject]] = defaultdict(dict)
        self._names: dict[_NameKey, tuple[CatalogObject, ...]] = {}
        self._alphabet = Alphabet()
        for collection, _, body in store.documents(f"{_COLLECTION}*"):
            self._install(msgspec.json.decode(body, type=KINDS[collection.removeprefix(_COLLECTION)]))
        self._last_id = store.journal("last_object_id", int)
        self._ids = count(max([self._last_id.get(0) or 0, *self._objects]) + 1)

    def new_id(self) -> int:
        return next(self._ids)

    def put(self, target: CatalogObject) -> Edit:
        return Edit(_COLLECTION + target.KIND, target.id, target, partial(self._install, target))

    def put_swapped(self, *pair: CatalogObject) -> list[Edit]:
        """For two objects that have taken each other's names. At no moment is either name without one of them."""

        def exchange_names() -> None:
            ids, owners = {each.id for each in pair}, {_name_key(each): each for each in pair}
            self._names.update(
                {key: (new, *(old for old in self._names[key] if old.id not in ids)) for key, new in owners.items()}
            )
            self._install(pair[0])

        return [replace(self.put(pair[0]), publish=exchange_names), self.put(pair[1])]

    def remove(self, target: CatalogObject) -> list[Edit]:
        """Forget the object for good. Its id is never used again."""
        forget = Edit(_COLLECTION + target.KIND, target.id, None, partial(self._uninstall, target.id))
        return [forget, self._last_id.put(0, self.new_id())]

    def get(self, object_id: int) -> CatalogObject | None:
        """The object with this id, even if it was dropped."""
        return self._objects.get(object_id)

    def live(self, kind: type[Object], object_id: int) -> Object | None:
        found = self._objects.get(object_id)
        return found if isinstance(found, kind) and self.is_live(found) else None

    def is_live(self, target: CatalogObject) -> bool:
        lineage = list(self.lineage(target))
        return lineage[-1].id == ACCOUNT_ID and all(each.dropped_on is None for each in lineage)

    def named(self, parent: int, namespace: str, name: str) -> tuple[CatalogObject, ...]:
        """The objects of this name in any letter case, other sessions' temporary ones among them."""
        return self._names.get((parent, namespace, name.upper()), ())

    def children(self, parent: int, kind: type[Object], *, dropped: bool = False) -> list[Object]:
        children = list(self._children.get(parent, {}).values())
        return [child for child in children if isinstance(child, kind) and (dropped or child.dropped_on is None)]

    def all(self, kind: type[Object], *, dropped: bool = False) -> list[Object]:
        groups = [list(group.values()) for exact, group in list(self._kinds.items()) if issubclass(exact, kind)]
        return self._of_kind(kind, chain.from_iterable(groups), dropped)

    def all_named(
        self, kind: type[Object], name: str, *, or_longer: bool = False, dropped: bool = False
    ) -> list[Object]:
        """Those of `all` with this name in any letter case, or with one that starts so."""
        return self._of_kind(kind, map(self._objects.get, self._alphabet.ids(name, or_longer=or_longer)), dropped)

    def lineage(self, target: CatalogObject) -> Iterator[CatalogObject]:
        """The object and all that holds it, up to the account."""
        each: CatalogObject | None = target
        while each:
            yield each
            each = self._objects.get(each.parent)

    def path(self, target: CatalogObject) -> tuple[str, ...]:
        """The parts of the object's full name."""
        return tuple(each.name for each in self.lineage(target) if each.id != ACCOUNT_ID)[::-1]

    def qualified(self, target: CatalogObject) -> str:
        return ".".join(map(spelled, self.path(target)))

    def parameter(self, target: CatalogObject, name: str) -> ParameterValue:
        """The value set on the object or the nearest thing that holds it, or else the default."""
        values = (each.parameters[name] for each in self.lineage(target) if name in each.parameters)
        return next(values, PARAMETERS[name].default)

    def _of_kind(self, kind: type[Object], candidates: Iterable[CatalogObject | None], dropped: bool) -> list[Object]:
        found = [each for each in candidates if isinstance(each, kind)]
        if dropped:
            return found
        live = {parent for parent in {each.parent for each in found} if self.live(CatalogObject, parent)}
        return [each for each in found if each.dropped_on is None and (each.parent in live or each.id == ACCOUNT_ID)]

    def _install(self, target: CatalogObject) -> None:
        old = self._objects.get(target.id)
        self._objects[target.id] = self._children[target.parent][target.id] = target
        self._kinds[type(target)][target.id] = target
        self._alphabet.change(old, target)
        key = _name_key(target)
        self._rename(key, target.id, None if target.dropped_on else target)
        if old and _name_key(old) != key:
            self._rename(_name_key(old), old.id, None)
        if old and old.parent != target.parent:
            del self._children[old.parent][old.id]
        self.version += 1

    def _uninstall(self, object_id: int) -> None:
        if old := self._objects.pop(object_id, None):
            del self._children[old.parent][old.id], self._kinds[type(old)][old.id]
            self._alphabet.change(old, None)
            self._rename(_name_key(old), old.id, None)
            self.version += 1

    def _rename(self, key: _NameKey, object_id: int, target: CatalogObject | None) -> None:
        others = tuple(each for each in self._names.get(key, ()) if each.id != object_id)
        if target or others:
            self._names[key] = (target, *others) if target else others
        else:
            self._names.pop(key, None)


def _name_key(target: CatalogObject) -> _NameKey:
    return target.parent, target.NAMESPACE, target.name.upper()
