"""The parameters that say how long history is kept."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.catalog.catalog import Object
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.dropping import is_brief
from snowpond.engine.features.time_travel.stream import expire_stale_streams
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime.session import Session

_DAYS = "DATA_RETENTION_TIME_IN_DAYS"


def check_retention(target: CatalogObject) -> None:
    if is_brief(target) and int(days := target.parameters.get(_DAYS, 0)) > 1:
        message = f"Invalid value {days} for {_DAYS}: a transient or temporary {target.KIND.lower()} keeps 0 or 1"
        raise invalid(message, Condition.INVALID_ARGUMENT)


def before_change(session: Session, old: CatalogObject, new: CatalogObject) -> None:
    """A stream that is stale must stay so, however long history is kept from now on."""
    if old.parameters != new.parameters:
        check_retention(new)
        expire_stale_streams(session.engine)


class ChangeRetention(altering.ChangeOptions[Object]):
    """SET and UNSET, for tables and all that holds them."""

    def changed(self, session: Session, target: Object) -> Object:
        before_change(session, target, new := super().changed(session, target))
        return new
