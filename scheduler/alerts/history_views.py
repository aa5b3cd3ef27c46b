"""ALERT_HISTORY, as a function and as a view of ACCOUNT_USAGE."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from heapq import merge
from itertools import islice
from operator import attrgetter
from typing import Any

from snowpond.engine.base.clock import END_OF_TIME
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.catalog_views import typed_columns
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function, result_limit
from snowpond.engine.model.identity import ACCOUNTADMIN
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.rights import Rights
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.alerts.dispatcher import AlertDispatcher
from snowpond.scheduler.alerts.history import AlertHistory, AlertRun, named
from snowpond.scheduler.metering import USAGE_KEPT

_LOOKS_BACK = timedelta(days=7)
_LOOKS_AHEAD = timedelta(days=8)
_SCHEDULED_TIME = attrgetter("scheduled_time")
_FIELDS = {
    "NAME": "name",
    "DATABASE_NAME": "database",
    "SCHEMA_NAME": "schema",
    "CONDITION": "condition",
    "CONDITION_QUERY_ID": "condition_query_id",
    "ACTION": "action",
    "ACTION_QUERY_ID": "action_query_id",
    "STATE": "state.value",
    "SQL_ERROR_CODE:number": "error_code",
    "SQL_ERROR_MESSAGE": "error_message",
    "SCHEDULED_TIME:time": "scheduled_time",
    "COMPLETED_TIME:time": "completed",
    "SCHEDULED_FROM": "origin.value",
    "RUNBOOK": "runbook",
    "WAS_AUTO_SUSPENDED:boolean": "was_auto_suspended",
    "CONFIG": "config",
}
_COLUMNS = typed_columns(" ".join(_FIELDS))
_row = attrgetter(*_FIELDS.values())


@computed_table_function(
    "INFORMATION_SCHEMA.ALERT_HISTORY",
    _COLUMNS,
    SCHEDULED_TIME_RANGE_START=TIMESTAMP_LTZ,
    SCHEDULED_TIME_RANGE_END=TIMESTAMP_LTZ,
    RESULT_LIMIT=BIGINT,
    ALERT_NAME=TEXT,
)
def alert_history(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    engine, now = session.engine, session.running.started
    start = arguments.get("SCHEDULED_TIME_RANGE_START") or now - _LOOKS_BACK
    end = min(arguments.get("SCHEDULED_TIME_RANGE_END") or END_OF_TIME, now + _LOOKS_AHEAD)
    if min(start, end) < now - _LOOKS_BACK:
        message = "Cannot retrieve data from more than 7 days ago: see SCHEDULED_TIME_RANGE_START and _END"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    label = named(name) if (name := arguments.get("ALERT_NAME")) else None
    history, upcoming = engine.service(AlertHistory), engine.service(AlertDispatcher).upcoming()
    with history.lock:
        executing, ended = history.executing.values(), history.ended.newest_first(label, start, end)
    unfinished = [
        run
        for run in (*upcoming, *executing)
        if start <= run.scheduled_time <= end and label in (None, named(run.name))
    ]
    runs = merge(sorted(unfinished, key=_SCHEDULED_TIME, reverse=True), ended, key=_SCHEDULED_TIME, reverse=True)
    rights = session.rights
    return map(_row, islice((run for run in runs if _can_see(rights, run)), result_limit(arguments)))


@system_view("SNOWFLAKE.ACCOUNT_USAGE.ALERT_HISTORY", _COLUMNS)
def alert_history_view(session: Session, database: str) -> Iterator[Row]:
    ended = session.engine.service(AlertHistory).ended
    return map(_row, ended.newest_first(start=session.running.started - USAGE_KEPT))


def _can_see(rights: Rights, run: AlertRun) -> bool:
    if rights.needs_no_grants or rights.has_role(ACCOUNTADMIN):
        return True
    alert = rights.catalog.get(run.alert_id)
    return alert is not None and rights.allows(alert, Privilege.MONITOR, Privilege.OPERATE)
