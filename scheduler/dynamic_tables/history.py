"""DYNAMIC_TABLE_REFRESH_HISTORY."""

import json
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from heapq import nlargest
from typing import Any

from snowpond.engine.binder.relations import system_view
from snowpond.engine.binder.table_functions import computed_table_function
from snowpond.engine.dynamic_tables.refreshing import Action
from snowpond.engine.errors import State, invalid
from snowpond.engine.results import Row, headings
from snowpond.engine.sessions.session import Session
from snowpond.engine.syntax.names import Name, spelled
from snowpond.engine.types import ARRAY, BIGINT, BOOLEAN, OBJECT, TEXT, TIMESTAMP_LTZ
from snowpond.scheduler.dynamic_tables.ledger import KEPT, Ledger, RefreshRecord

IDENTITY = "NAME, SCHEMA_NAME, DATABASE_NAME, QUALIFIED_NAME"

_MOST_ROWS = 10_000
_ERRORS = ("FAILED", "CANCELLED", "UPSTREAM_FAILED")
_COLUMNS = headings(
    "NAME, SCHEMA_NAME, DATABASE_NAME, STATE, STATE_CODE, STATE_MESSAGE, QUERY_ID, DATA_TIMESTAMP, REFRESH_START_TIME, "
    "REFRESH_END_TIME, COMPLETION_TARGET, QUALIFIED_NAME, STATISTICS, REFRESH_ACTION, REINIT_REASON, REFRESH_TRIGGER, "
    "TARGET_LAG_SEC, INPUTS_WITH_CHANGED_DATA",
    {
        **dict.fromkeys(
            ("DATA_TIMESTAMP", "REFRESH_START_TIME", "REFRESH_END_TIME", "COMPLETION_TARGET"), TIMESTAMP_LTZ
        ),
        "STATISTICS": OBJECT,
        "TARGET_LAG_SEC": BIGINT,
        "INPUTS_WITH_CHANGED_DATA": ARRAY,
    },
)


@computed_table_function(
    "INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY",
    _COLUMNS,
    DATA_TIMESTAMP_START=TIMESTAMP_LTZ,
    DATA_TIMESTAMP_END=TIMESTAMP_LTZ,
    RESULT_LIMIT=BIGINT,
    NAME=TEXT,
    NAME_PREFIX=TEXT,
    ERROR_ONLY=BOOLEAN,
)
def refresh_history(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    ledger, now, limit = session.engine.service(Ledger), session.engine.clock.now(), result_limit(arguments)
    end = arguments.get("DATA_TIMESTAMP_END") or now
    start = max(arguments.get("DATA_TIMESTAMP_START") or end - timedelta(days=1), now - KEPT)
    prefix = (arguments.get("NAME_PREFIX") or "").upper()
    paths = {
        table.id: path
        for table in ledger.graph.tables.values()
        if is_called(path := session.catalog.path(table), arguments.get("NAME"))
        and identity_of(path)[-1].upper().startswith(prefix)
    }
    matching = (
        record
        for record in reversed(ledger.refreshes.values())
        if record.table_id in paths
        and start <= record.data_timestamp <= end
        and (record.state in _ERRORS or not arguments.get("ERROR_ONLY"))
    )
    return (_row(record, paths[record.table_id]) for record in nlargest(limit, matching, lambda r: r.data_timestamp))


@system_view("SNOWFLAKE.ACCOUNT_USAGE.DYNAMIC_TABLE_REFRESH_HISTORY", _COLUMNS)
def all_refreshes(session: Session, database: str) -> Iterator[Row]:
    return (_row(record, record.path) for record in session.engine.service(Ledger).refreshes.values())


def identity_of(path: Sequence[str]) -> tuple[str, ...]:
    """The values of the columns `IDENTITY`."""
    return *reversed(path), ".".join(map(spelled, path))


def is_called(path: Sequence[str], name: str | None) -> bool:
    parts = [part.text.upper() for part in Name.parse(name).parts] if name is not None else []
    return not parts or [part.upper() for part in path[-len(parts) :]] == parts


def result_limit(arguments: Mapping[str, Any]) -> int:
    limit: int | None = arguments.get("RESULT_LIMIT", 100)
    if limit is None or not 1 <= limit <= _MOST_ROWS:
        raise invalid(f"RESULT_LIMIT must be from 1 to {_MOST_ROWS}", State.INVALID_ARGUMENT)
    return limit


def _row(record: RefreshRecord, path: Sequence[str]) -> Row:
    *names, qualified = identity_of(path)
    statistics = {"numCopiedRows": 0, "numDeletedRows": 0, "numInsertedRows": 0, **record.statistics}
    has_query = record.action not in (None, Action.NO_DATA)
    return (
        *names,
        record.state,
        record.code,
        record.message,
        record.id if has_query else None,
        record.data_timestamp,
        record.started,
        record.ended,
        record.completion_target,
        qualified,
        json.dumps(statistics, sort_keys=True, separators=(",", ":")),
        record.action,
        "Its query, or an object or column that it uses, was replaced."
        if record.action == Action.REINITIALIZE
        else None,
        record.trigger,
        record.lag_seconds,
        json.dumps([{"name": name} for name in record.changed_inputs], separators=(",", ":"), ensure_ascii=False),
    )
