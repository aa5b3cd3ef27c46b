"""CLONE. A database or schema clones what it holds, and each kind says how."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import TYPE_CHECKING, Any

from snowpond.engine.catalog.catalog import Object
from snowpond.engine.catalog.objects import CatalogObject
from snowpond.engine.objects.creating import Header
from snowpond.engine.results import Result
from snowpond.engine.storage.journal import Edit

if TYPE_CHECKING:
    from snowpond.engine.sessions.session import Session
    from snowpond.engine.streams.points import Point


@dataclass
class Cloning:
    session: Session
    point: Point | None
    """AT or BEFORE."""
    new_ids: dict[int, int]
    """The id of each clone by that of its original, for all that this statement clones."""
    edits: list[Edit] = field(default_factory=list)
    """They commit with the clones."""

    def twin(self, object_id: int) -> int:
        """What a clone refers to, where its original referred to this object."""
        return self.new_ids.get(object_id, object_id)


@singledispatch
def finish_clone(clone: CatalogObject, original: CatalogObject, cloning: Cloning) -> CatalogObject | None:
    """`clone` is `original` with a new identity. A kind registers what more it needs, or None if it is left out."""
    return clone


def clone(session: Session, header: Header, original: Object, point: Point | None = None, **changes: Any) -> Result:
    """CREATE ... CLONE. `changes` are fields in which the clone differs."""
    catalog, identity = session.catalog, header.identity(session, type(original))
    if header.is_satisfied(session, type(original)):
        return header.skipped()
    originals: list[CatalogObject] = [original]
    for each in originals:
        originals += [child for child in catalog.children(each.id, CatalogObject) if child.session_id is None]
    new_ids = {each.id: catalog.new_id() for each in originals[1:]} | {original.id: identity["id"]}
    cloning = Cloning(session, point, new_ids)
    top = finish_clone(replace(original, **identity, **changes), original, cloning)
    assert top is not None
    for each in originals[1:]:
        copy = replace(each, id=new_ids[each.id], parent=new_ids[each.parent], created_on=identity["created_on"])
        if finished := finish_clone(copy, each, cloning):
            cloning.edits.append(catalog.put(finished))
    return header.publish(session, top, cloning.edits)
