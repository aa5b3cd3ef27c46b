"""Change tracking. Every table keeps its versions anyway, so this only marks how far back changes may be asked for."""

from collections.abc import Sequence

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.model.objects import CatalogObject, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session


def with_tracking(session: Session, table: Table, on: bool) -> Table:
    """For a statement that saves the table itself. Tracking that is already on keeps its start."""
    return replace(table, tracked_since=(table.tracked_since or session.engine.store.next_version()) if on else None)


def start_tracking(session: Session, objects: Sequence[CatalogObject]) -> int:
    """Turn it on in these tables and views. Returns a version that parts their commits so far from all later ones."""
    catalog, store = session.catalog, session.engine.store
    with catalog.lock, store.latched(*(each.id for each in objects if isinstance(each, Table))):
        now = store.next_version()
        changed: list[CatalogObject] = []
        for each in (catalog.get(each.id) for each in objects):
            if isinstance(each, Table) and each.tracked_since is None:
                if type(each) is not Table:  # a dynamic table that can have it has it from birth
                    message = f"Change tracking is not supported on '{each.name}', whose refresh mode is FULL"
                    raise SqlError(message, Condition.UNSUPPORTED)
                changed.append(replace(each, tracked_since=now))
            elif isinstance(each, View) and not each.change_tracking:
                changed.append(replace(each, change_tracking=True))
        for each in changed:
            message = f"Insufficient privileges to enable CHANGE_TRACKING on {each.KIND.lower()} '{each.name}'."
            session.require(each, Privilege.OWNERSHIP, SqlError(message, Condition.ACCESS_DENIED))
        if changed:
            store.save(*map(catalog.put, changed))
        return now
