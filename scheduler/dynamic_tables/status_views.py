"""DYNAMIC_TABLES and DYNAMIC_TABLE_GRAPH_HISTORY."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import ARRAY, BIGINT, BOOLEAN, FLOAT, OBJECT, TEXT, TIMESTAMP_LTZ
from snowpond.engine.compiler.binder.table_functions import computed_table_function, result_limit
from snowpond.engine.features.dynamic_tables.state import refresh_states
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.dynamic_tables.history import KEPT, Definition, RefreshHistory, RefreshRecord
from snowpond.scheduler.dynamic_tables.history_views import IDENTITY, as_json, identity_of, is_called
from snowpond.scheduler.dynamic_tables.states import Status

_TYPES = {
    **dict.fromkeys(("VALID_FROM", "VALID_TO", "LATEST_DATA_TIMESTAMP"), TIMESTAMP_LTZ),
    **dict.fromkeys(("MEAN_LAG_SEC", "TARGET_LAG_SEC", "MAXIMUM_LAG_SEC", "TIME_ABOVE_TARGET_LAG_SEC"), BIGINT),
    **dict.fromkeys(("INPUTS", "ALTER_TRIGGER"), ARRAY),
    "TIME_WITHIN_TARGET_LAG_RATIO": FLOAT,
    "SCHEDULING_STATE": OBJECT,
}


@computed_table_function(
    "INFORMATION_SCHEMA.DYNAMIC_TABLE_GRAPH_HISTORY",
    result_columns(
        f"{IDENTITY}, INPUTS, TARGET_LAG_TYPE, TARGET_LAG_SEC, QUERY_TEXT, VALID_FROM, VALID_TO, SCHEDULING_STATE, "
        "ALTER_TRIGGER",
        _TYPES,
    ),
    AS_OF=TIMESTAMP_LTZ,
    HISTORY_START=TIMESTAMP_LTZ,
    HISTORY_END=TIMESTAMP_LTZ,
)
def graph_history(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    as_of, start, end = (arguments.get(name) for name in ("AS_OF", "HISTORY_START", "HISTORY_END"))
    if (end and not start) or (as_of and start):
        raise invalid("HISTORY_END needs HISTORY_START, and AS_OF goes with neither", Condition.INVALID_ARGUMENT)
    first, last = start or as_of, end or as_of
    for table, version, valid_to in _versions(session):
        is_valid_then = valid_to is None or (first is not None and valid_to > first)
        if is_valid_then and (last is None or version.valid_from <= last):
            named = version.inputs if valid_to else session.engine.service(RefreshHistory).named_inputs(table)
            inputs = [{"kind": kind.replace(" ", "_"), "name": name} for kind, name in named]
            yield (
                *identity_of(session.catalog.path(table)),
                as_json(inputs),
                _lag_type(version.lag_seconds),
                version.lag_seconds,
                version.query,
                version.valid_from,
                valid_to,
                _scheduling_state(version.status, running="ACTIVE"),
                as_json(version.triggers),
            )


@computed_table_function(
    "INFORMATION_SCHEMA.DYNAMIC_TABLES",
    result_columns(
        f"{IDENTITY}, TARGET_LAG_SEC, TARGET_LAG_TYPE, SCHEDULING_STATE, MEAN_LAG_SEC, MAXIMUM_LAG_SEC, "
        "TIME_ABOVE_TARGET_LAG_SEC, TIME_WITHIN_TARGET_LAG_RATIO, LATEST_DATA_TIMESTAMP, LAST_COMPLETED_REFRESH_STATE, "
        "LAST_COMPLETED_REFRESH_STATE_CODE, LAST_COMPLETED_REFRESH_STATE_MESSAGE, EXECUTING_REFRESH_QUERY_ID",
        _TYPES,
    ),
    NAME=TEXT,
    REFRESH_DATA_TIMESTAMP_START=TIMESTAMP_LTZ,
    RESULT_LIMIT=BIGINT,
    INCLUDE_CONNECTED=BOOLEAN,
)
def dynamic_tables(session: Session, arguments: Mapping[str, Any]) -> list[Row]:
    history, now = session.engine.service(RefreshHistory).up_to_date(), session.running.started
    graph, name, limit = history.graph, arguments.get("NAME"), result_limit(arguments)
    chosen = {each.id for each in graph.tables.values() if is_called(session.catalog.path(each), name)}
    if arguments.get("INCLUDE_CONNECTED"):
        if name is None or "RESULT_LIMIT" in arguments:
            raise invalid("INCLUDE_CONNECTED needs NAME, and cannot go with RESULT_LIMIT", Condition.INVALID_ARGUMENT)
        chosen, limit = {each for table_id in chosen for each in graph.connected(table_id)}, len(graph.tables)
    chosen = {each for each in chosen if session.rights.allows(graph.tables[each], Privilege.MONITOR)}
    since = arguments.get("REFRESH_DATA_TIMESTAMP_START") or now - KEPT
    rows = [_summary(session, graph.tables[each], list(history.refreshes(each, since))[::-1]) for each in chosen]
    return sorted(rows, key=lambda row: (row[-4] != "FAILED", row[-4] != "UPSTREAM_FAILED", row[3]))[:limit]


def _versions(session: Session) -> Iterator[tuple[DynamicTable, Definition, datetime | None]]:
    by_table: defaultdict[int, list[Definition]] = defaultdict(list)
    for version in session.engine.service(RefreshHistory).up_to_date().definitions.values():
        by_table[version.table_id].append(version)
    for table_id, versions in by_table.items():
        table = session.catalog.get(table_id)
        if isinstance(table, DynamicTable) and session.rights.allows(table, Privilege.MONITOR):
            dropped_on = min(filter(None, (each.dropped_on for each in session.catalog.lineage(table))), default=None)
            ends = [*(version.valid_from for version in versions[1:]), dropped_on]
            yield from ((table, version, end) for version, end in zip(versions, ends, strict=True))


def _summary(session: Session, table: DynamicTable, refreshes: Sequence[RefreshRecord]) -> Row:
    engine = session.engine
    latest = refresh_states(engine).get(table.id)
    last = next((each for each in reversed(refreshes) if each.ended and each.state != "SKIPPED"), None)
    return (
        *identity_of(session.catalog.path(table)),
        table.lag_seconds,
        _lag_type(table.lag_seconds),
        _scheduling_state(engine.service(RefreshHistory).status(table.id), running="RUNNING"),
        *_lag_figures(refreshes, table.lag_seconds, session.running.started),
        latest.data_timestamp if latest else None,
        *((last.state, last.code, last.message) if last else (None, None, None)),
        next((each.id for each in refreshes if each.ended is None), None),
    )


def _lag_figures(refreshes: Sequence[RefreshRecord], target: int | None, now: datetime) -> Row:
    """The lag is a sawtooth: it grows with the clock, and falls at the end of each refresh that succeeds."""
    falls = [(each.ended, each.data_timestamp) for each in refreshes if each.ended and each.state == "SUCCEEDED"]
    second = timedelta(seconds=1)
    teeth = [
        ((start - data) / second, (end - data) / second) for (start, data), (end, _) in pairwise([*falls, (now, now)])
    ]
    if not teeth:
        return None, None, None, None
    span = sum(high - low for low, high in teeth) or 1
    mean, highest = round(sum((high**2 - low**2) / 2 for low, high in teeth) / span), round(max(h for _, h in teeth))
    if target is None:
        return mean, highest, None, None
    above = sum(max(high - max(low, target), 0) for low, high in teeth)
    return mean, highest, round(above), 1 - above / span


def _lag_type(lag_seconds: int | None) -> str:
    return "USER_DEFINED" if lag_seconds else "DOWNSTREAM"


def _scheduling_state(status: Status, *, running: str) -> str:
    state: dict[str, object] = {"state": running, "resumed_on": status.resumed_on}
    if status.is_suspended:
        _, code, reason = status.shown
        state = {
            "state": "SUSPENDED",
            "reason_code": code,
            "reason_message": reason,
            "suspended_on": status.suspended_on,
        }
    return as_json({key: value for key, value in state.items() if value})
