"""The latest state of every object, by id, by parent, by kind and by name."""

from collections import defaultdict

from snowpond.engine.catalog.name_index import NameIndex
from snowpond.engine.catalog.undo_log import UndoLog
from snowpond.engine.model.objects import CatalogObject

NameKey = tuple[int, str, str]


class Indexes:
    """Only a commit changes them, and it logs each object's old value first."""

    def __init__(self) -> None:
        self.undo_log = UndoLog()
        self.by_id: dict[int, CatalogObject] = {}
        self.by_parent: defaultdict[int, dict[int, CatalogObject]] = defaultdict(dict)
        self.by_kind: defaultdict[type[CatalogObject], dict[int, CatalogObject]] = defaultdict(dict)
        self.by_name: dict[NameKey, tuple[CatalogObject, ...]] = {}
        """Only those that were not dropped."""
        self.sorted_names = NameIndex()
        self.sessions_with_temporary_objects: set[int] = set()

    def install(self, target: CatalogObject) -> None:
        if target.session_id is not None:
            self.sessions_with_temporary_objects.add(target.session_id)
        old = self.by_id.get(target.id)
        self.undo_log.append(target.id, old)
        self.by_id[target.id] = self.by_parent[target.parent][target.id] = target
        self.by_kind[type(target)][target.id] = target
        self.sorted_names.change(old, target)
        key = name_key(target)
        self._set_name(key, target.id, None if target.dropped_on else target)
        if old and name_key(old) != key:
            self._set_name(name_key(old), old.id, None)
        if old and old.parent != target.parent:
            del self.by_parent[old.parent][old.id]

    def uninstall(self, object_id: int) -> None:
        if old := self.by_id.get(object_id):
            self.undo_log.append(object_id, old)
            del self.by_id[object_id], self.by_parent[old.parent][old.id], self.by_kind[type(old)][old.id]
            self.sorted_names.change(old, None)
            self._set_name(name_key(old), old.id, None)

    def _set_name(self, key: NameKey, object_id: int, target: CatalogObject | None) -> None:
        others = tuple(each for each in self.by_name.get(key, ()) if each.id != object_id)
        if target or others:
            self.by_name[key] = (target, *others) if target else others
        else:
            self.by_name.pop(key, None)


def name_key(target: CatalogObject) -> NameKey:
    return target.parent, target.NAMESPACE, target.name.upper()
