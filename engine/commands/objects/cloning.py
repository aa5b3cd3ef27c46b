"""CLONE. A database or schema clones what it holds, and each kind says how."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import singledispatch
from typing import TYPE_CHECKING, Any, Protocol

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.catalog.catalog import Object
from snowpond.engine.commands.objects.creating import Header
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.objects import CatalogObject, Level, Schema, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.runtime import lifetimes
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit
from snowpond.engine.storage.versions import Snapshot, time_of

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session


class Point(Protocol):
    """AT or BEFORE, as Time Travel reads it."""

    def version(self, session: Session, table: Table, binds: Binds) -> int:
        """Refuses a point that the table's history does not reach."""

    def moment(self, session: Session, binds: Binds) -> int:
        """The version, whether or not any table's history reaches it."""


@dataclass
class Cloning:
    session: Session
    point: Point | None
    new_ids: dict[int, int]
    """The id of each clone by that of its original, for all that this statement clones."""
    edits: list[Edit] = field(default_factory=list)
    """They commit with the clones."""
    binds: Binds = field(default_factory=Binds)
    skips_expired: bool = False
    """A table whose history does not reach the point is left out."""
    snapshot: Snapshot | None = None
    """Where there is no point. Tables are copied one by one, and a transaction must be in all of them or none."""
    stored_tables: list[int] = field(default_factory=list)
    """Those whose rows are in the store already, and must go again if the statement fails."""

    def twin(self, object_id: int) -> int:
        """What a clone refers to, where its original referred to this object."""
        return self.new_ids.get(object_id, object_id)


@singledispatch
def finish_clone(clone: CatalogObject, original: CatalogObject, cloning: Cloning) -> CatalogObject | None:
    """`clone` is `original` with a new identity. A kind registers what more it needs, or None if it is left out."""
    return clone


def clone(
    session: Session,
    header: Header,
    original: Object,
    point: Point | None = None,
    *,
    binds: Binds = NO_BINDS,
    skips_expired: bool = False,
    **changes: Any,
) -> Result:
    """CREATE ... CLONE. `changes` are fields in which the clone differs."""
    catalog, identity = session.catalog, header.identity(session, type(original))
    if header.is_satisfied(session, type(original)):
        return header.skipped()
    if catalog.is_imported(original):
        raise SqlError(f"Cannot clone {original.name}, which is part of a shared database", Condition.ACCESS_DENIED)
    session.require(original, Privilege.OWNERSHIP if original.KIND == "STREAM" else original.basic_privilege)
    held = _held_by(
        session, original, point.moment(session, binds) if point and original.LEVEL < Level.SCHEMA else None
    )
    identity["dialect"] = original.dialect  # since the clone holds the original's SQL
    new_ids = {each.id: catalog.new_id() for each in held} | {original.id: identity["id"]}
    cloning = Cloning(session, point, new_ids, binds=binds, skips_expired=skips_expired)
    if point is None and not isinstance(original, Table):
        cloning.snapshot = session.engine.store.snapshot()
    fresh: dict[str, Any] = {"altered_on": None, "dropped_on": None, "dropped_version": None}
    try:
        copy: CatalogObject = replace(original, **{**fresh, "grants": (), **identity, **changes})
        top = finish_clone(_with_cloned_tags_and_policies(copy, cloning), original, cloning)
        assert top is not None
        left_out: set[int] = set()
        for each in sorted(held, key=lambda each: not isinstance(each, Table)):
            if each.parent in left_out:
                continue
            copy = replace(each, id=new_ids[each.id], parent=new_ids[each.parent], created_on=top.created_on, **fresh)
            copy = replace(copy, grants=tuple(replace(g, grantee=cloning.twin(g.grantee)) for g in copy.grants))
            if isinstance(copy, Table | Schema) and getattr(top, "transient", False):
                copy = replace(copy, transient=True)
            if finished := finish_clone(_with_cloned_tags_and_policies(copy, cloning), each, cloning):
                cloning.edits.append(catalog.put(finished))
            else:
                left_out.add(each.id)
        return header.publish(session, top, cloning.edits)
    finally:
        for table_id in cloning.stored_tables:
            if catalog.get(table_id) is None:
                session.engine.store.commit(None, lifetimes.steps(layout.drop(table_id)))


def _with_cloned_tags_and_policies(copy: CatalogObject, cloning: Cloning) -> CatalogObject:
    def retagged(tags: Mapping[int, str]) -> dict[int, str]:
        return {cloning.twin(tag): value for tag, value in tags.items()}

    if isinstance(copy, Table | View):
        copy = replace(copy, columns=tuple(replace(column, tags=retagged(column.tags)) for column in copy.columns))
    policies = tuple(replace(each, policy=cloning.twin(each.policy)) for each in copy.policies)
    return replace(copy, tags=retagged(copy.tags), policies=policies)


def _held_by(session: Session, holder: CatalogObject, moment: int | None) -> list[CatalogObject]:
    """All that the role sees under `holder`, now or at a past version. Of namesakes, the oldest had the name then."""
    if moment is not None and holder.created_on > time_of(moment):
        message = f"Time travel data is not available for {holder.KIND.lower()} {holder.name}: it did not exist yet"
        raise SqlError(message, Condition.BEYOND_TIME_TRAVEL)
    by_name: dict[object, CatalogObject] = {}
    for each in session.catalog.children(holder.id, CatalogObject, dropped=moment is not None):
        if each.session_id is None and session.rights.can_see(each) and (moment is None or _existed(each, moment)):
            key = each.NAMESPACE, each.name, each.signature, isinstance(holder, Table) and each.id
            by_name[key] = min(each, by_name.get(key, each), key=lambda one: one.id)
    children = list(by_name.values())
    return children + [
        inner for each in children for inner in _held_by(session, each, None if isinstance(each, Table) else moment)
    ]


def _existed(target: CatalogObject, version: int) -> bool:
    is_born = target.created_version <= version if isinstance(target, Table) else target.created_on <= time_of(version)
    return is_born and (target.dropped_version is None or target.dropped_version > version)
