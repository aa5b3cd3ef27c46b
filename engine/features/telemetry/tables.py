"""The columns of an event table, and the one that every account has: SNOWFLAKE.TELEMETRY.EVENTS."""

from snowpond.engine.base.types import ARRAY, OBJECT, TEXT, TIMESTAMP_NTZ, VARIANT
from snowpond.engine.model.objects import ACCOUNT_ID, BuiltInHolder, Column, Table, View
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage import layout

COLUMN_TYPES = {
    **dict.fromkeys(("TIMESTAMP", "START_TIMESTAMP", "OBSERVED_TIMESTAMP"), TIMESTAMP_NTZ),
    **dict.fromkeys(("TRACE", "RESOURCE", "RESOURCE_ATTRIBUTES", "SCOPE", "SCOPE_ATTRIBUTES"), OBJECT),
    "RECORD_TYPE": TEXT,
    **dict.fromkeys(("RECORD", "RECORD_ATTRIBUTES"), OBJECT),
    "VALUE": VARIANT,
    "EXEMPLARS": ARRAY,
}
_QUERY_OF_VIEW = "SELECT * FROM SNOWFLAKE.TELEMETRY.EVENTS"


def create_default_event_table(engine: Engine) -> None:
    """Unless the store has it. It is a real table, so that streams and alerts can follow it."""
    catalog, now = engine.catalog, engine.clock.now()
    with catalog.lock:
        if catalog.all(BuiltInHolder):
            return
        database = BuiltInHolder(id=catalog.new_id(), parent=ACCOUNT_ID, name="SNOWFLAKE", created_on=now)
        schema = BuiltInHolder(id=catalog.new_id(), parent=database.id, name="TELEMETRY", created_on=now)
        columns = tuple(Column(id=i, name=name, type=type_) for i, (name, type_) in enumerate(COLUMN_TYPES.items(), 1))
        version = engine.store.next_version()
        table = Table(
            id=catalog.new_id(),
            parent=schema.id,
            name="EVENTS",
            created_on=now,
            columns=columns,
            last_column_id=len(columns),
            created_version=version,
            tracked_since=version,
            is_event=True,
        )
        view = View(
            id=catalog.new_id(),
            parent=schema.id,
            name="EVENTS_VIEW",
            created_on=now,
            columns=columns,
            query=_QUERY_OF_VIEW,
            text=f"CREATE VIEW EVENTS_VIEW AS {_QUERY_OF_VIEW}",
            change_tracking=True,
        )
        edits = [catalog.put(each) for each in (database, schema, table, view)]
        engine.store.commit(None, lifetimes.steps(layout.create(table)), edits)
