"""TASK_HISTORY, COMPLETE_TASK_GRAPHS and CURRENT_TASK_GRAPHS, as functions and as views of ACCOUNT_USAGE."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from heapq import merge
from itertools import islice
from operator import attrgetter
from typing import Any, TypeVar

from snowpond.engine.base.clock import END_OF_TIME
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BOOLEAN, TEXT, TIMESTAMP_LTZ
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function, result_limit
from snowpond.engine.model.results import ResultColumn, Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.metering import USAGE_KEPT
from snowpond.scheduler.tasks.history.recorder import ERRORS, CompletedRuns, Recorder, named, rooted_at
from snowpond.scheduler.tasks.history.records import GraphRun, RunState, TaskRun
from snowpond.scheduler.tasks.privileges import can_see_run
from snowpond.scheduler.tasks.runs.dispatcher import Dispatcher

Run = TypeVar("Run", TaskRun, GraphRun)

_LOOKS_BACK = timedelta(days=7)
_LOOKS_AHEAD = timedelta(days=8)
_SCHEDULED_TIME = attrgetter("attempt.scheduled_time")

_FIELDS = {
    "QUERY_ID": "query_id",
    "NAME": "name",
    "ROOT_TASK_NAME": "attempt.root_name",
    "DATABASE_NAME": "attempt.database",
    "SCHEMA_NAME": "attempt.schema",
    "QUERY_TEXT": "body",
    "CONDITION_TEXT": "condition",
    "STATE": "state.value",
    "ERROR_CODE": "error_code",
    "ERROR_MESSAGE": "error_message",
    "FIRST_ERROR_TASK_NAME": "error_task",
    "FIRST_ERROR_CODE": "error_code",
    "FIRST_ERROR_MESSAGE": "error_message",
    "SCHEDULED_TIME": "attempt.scheduled_time",
    "QUERY_START_TIME": "started",
    "NEXT_SCHEDULED_TIME": "attempt.next_scheduled_time",
    "COMPLETED_TIME": "completed",
    "ROOT_TASK_ID": "attempt.root_uuid",
    "GRAPH_VERSION": "attempt.graph_version",
    "RUN_ID": "attempt.run_id",
    "RETURN_VALUE": "return_value",
    "SCHEDULED_FROM": "attempt.origin.value",
    "ATTEMPT_NUMBER": "attempt.number",
    "CONFIG": "attempt.config",
    "GRAPH_RUN_GROUP_ID": "attempt.group_id",
}
"""The attribute of a record that fills each column."""
_TYPES = {
    **{name: TIMESTAMP_LTZ for name in _FIELDS if name.endswith("_TIME")},
    **dict.fromkeys(("ERROR_CODE", "FIRST_ERROR_CODE", "GRAPH_VERSION", "RUN_ID", "ATTEMPT_NUMBER"), BIGINT),
}
_TASK_COLUMNS = result_columns(
    "QUERY_ID, NAME, DATABASE_NAME, SCHEMA_NAME, QUERY_TEXT, CONDITION_TEXT, STATE, ERROR_CODE, ERROR_MESSAGE, "
    "SCHEDULED_TIME, QUERY_START_TIME, NEXT_SCHEDULED_TIME, COMPLETED_TIME, ROOT_TASK_ID, GRAPH_VERSION, RUN_ID, "
    "RETURN_VALUE, SCHEDULED_FROM, ATTEMPT_NUMBER, CONFIG, GRAPH_RUN_GROUP_ID",
    _TYPES,
)
_USAGE_COLUMNS = result_columns(
    "NAME, QUERY_TEXT, CONDITION_TEXT, SCHEMA_NAME, DATABASE_NAME, SCHEDULED_TIME, COMPLETED_TIME, STATE, "
    "RETURN_VALUE, QUERY_ID, QUERY_START_TIME, ERROR_CODE, ERROR_MESSAGE, GRAPH_VERSION, RUN_ID, ROOT_TASK_ID, "
    "SCHEDULED_FROM, ATTEMPT_NUMBER, CONFIG, GRAPH_RUN_GROUP_ID",
    _TYPES,
)
_COMPLETE_COLUMNS = result_columns(
    "ROOT_TASK_NAME, DATABASE_NAME, SCHEMA_NAME, STATE, SCHEDULED_FROM, FIRST_ERROR_TASK_NAME, FIRST_ERROR_CODE, "
    "FIRST_ERROR_MESSAGE, SCHEDULED_TIME, QUERY_START_TIME, NEXT_SCHEDULED_TIME, COMPLETED_TIME, ROOT_TASK_ID, "
    "GRAPH_VERSION, RUN_ID, ATTEMPT_NUMBER, CONFIG, GRAPH_RUN_GROUP_ID",
    _TYPES,
)
_CURRENT_COLUMNS = [column for column in _COMPLETE_COLUMNS if column.name != "COMPLETED_TIME"]

_FILTERS: Mapping[str, Callable[[Any, Any], bool]] = {
    "TASK_NAME": lambda run, name: run.name.upper() == name.upper(),
    "ROOT_TASK_NAME": lambda run, name: run.attempt.root_name.upper() == name.upper(),
    "DATABASE_NAME": lambda run, name: _is_named(run.attempt.database, name),
    "SCHEMA_NAME": lambda run, name: _is_named(run.attempt.schema, name),
    "ERROR_ONLY": lambda run, wanted: run.state.is_error or not wanted,
    "ROOT_TASK_ID": lambda run, uuid: run.attempt.root_uuid == uuid,
    "GRAPH_RUN_GROUP_ID": lambda run, group: run.attempt.group_id == group,
}


@computed_table_function(
    "INFORMATION_SCHEMA.TASK_HISTORY",
    _TASK_COLUMNS,
    SCHEDULED_TIME_RANGE_START=TIMESTAMP_LTZ,
    SCHEDULED_TIME_RANGE_END=TIMESTAMP_LTZ,
    RESULT_LIMIT=BIGINT,
    TASK_NAME=TEXT,
    DATABASE_NAME=TEXT,
    SCHEMA_NAME=TEXT,
    ERROR_ONLY=BOOLEAN,
    ROOT_TASK_ID=TEXT,
    GRAPH_RUN_GROUP_ID=TEXT,
)
def task_history(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    engine, oldest = session.engine, session.running.started - _LOOKS_BACK
    start = arguments.get("SCHEDULED_TIME_RANGE_START") or oldest
    end = arguments.get("SCHEDULED_TIME_RANGE_END") or END_OF_TIME
    if min(start, end) < oldest:
        message = "Cannot retrieve data from more than 7 days ago: see SCHEDULED_TIME_RANGE_START and _END"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    if arguments.get("SCHEMA_NAME") and not arguments.get("DATABASE_NAME"):
        raise invalid("SCHEMA_NAME can be given only with DATABASE_NAME", Condition.INVALID_ARGUMENT)
    recorder, completed = engine.service(Recorder), engine.service(CompletedRuns)
    with recorder.lock:
        executing = recorder.executing_tasks.values()
        ended = completed.tasks.newest_first(_narrowest_label(arguments), start, end)
    unfinished = [run for run in (*_upcoming(session), *executing) if start <= run.attempt.scheduled_time <= end]
    runs = merge(_newest_first(unfinished), ended, key=_SCHEDULED_TIME, reverse=True)
    return _rows(_chosen(session, runs, arguments, default_limit=100), _TASK_COLUMNS)


@computed_table_function(
    "INFORMATION_SCHEMA.COMPLETE_TASK_GRAPHS",
    _COMPLETE_COLUMNS,
    RESULT_LIMIT=BIGINT,
    ROOT_TASK_NAME=TEXT,
    ERROR_ONLY=BOOLEAN,
)
def complete_task_graphs(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    runs = session.engine.service(CompletedRuns).graphs.newest_first(
        start=session.running.started - timedelta(minutes=60)
    )
    return _rows(_chosen(session, runs, arguments, default_limit=1000), _COMPLETE_COLUMNS)


@computed_table_function(
    "INFORMATION_SCHEMA.CURRENT_TASK_GRAPHS", _CURRENT_COLUMNS, RESULT_LIMIT=BIGINT, ROOT_TASK_NAME=TEXT
)
def current_task_graphs(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    upcoming = [GraphRun(attempt=run.attempt, state=RunState.SCHEDULED) for run in _upcoming(session)]
    runs = _newest_first([*upcoming, *session.engine.service(Recorder).executing_graphs.values()])
    return _rows(_chosen(session, runs, arguments, default_limit=1000), _CURRENT_COLUMNS)


@system_view("SNOWFLAKE.ACCOUNT_USAGE.TASK_HISTORY", _USAGE_COLUMNS)
def task_history_view(session: Session, database: str) -> Iterator[Row]:
    return _rows(session.engine.service(CompletedRuns).tasks.newest_first(start=_a_year_ago(session)), _USAGE_COLUMNS)


@system_view("SNOWFLAKE.ACCOUNT_USAGE.COMPLETE_TASK_GRAPHS", _COMPLETE_COLUMNS)
def complete_task_graphs_view(session: Session, database: str) -> Iterator[Row]:
    return _rows(
        session.engine.service(CompletedRuns).graphs.newest_first(start=_a_year_ago(session)), _COMPLETE_COLUMNS
    )


def _upcoming(session: Session) -> list[TaskRun]:
    runs, latest = session.engine.service(Dispatcher).upcoming(), session.running.started + _LOOKS_AHEAD
    return [run for run in runs if run.attempt.scheduled_time <= latest]


def _a_year_ago(session: Session) -> datetime:
    return session.running.started - USAGE_KEPT


def _narrowest_label(arguments: Mapping[str, Any]) -> Hashable:
    if arguments.get("ERROR_ONLY"):
        return ERRORS
    if name := arguments.get("TASK_NAME"):
        return named(name)
    return rooted_at(uuid) if (uuid := arguments.get("ROOT_TASK_ID")) else None


def _newest_first(runs: Iterable[Run]) -> list[Run]:
    return sorted(runs, key=_SCHEDULED_TIME, reverse=True)


def _chosen(
    session: Session, runs: Iterable[Run], arguments: Mapping[str, Any], *, default_limit: int
) -> Iterator[Run]:
    limit = result_limit(arguments, default_limit)
    tests = [(_FILTERS[key], value) for key, value in arguments.items() if key in _FILTERS and value is not None]
    matching = (run for run in runs if all(test(run, value) for test, value in tests))
    return islice(filter(partial(can_see_run, session.rights), matching), limit)


def _rows(runs: Iterable[Run], columns: Sequence[ResultColumn]) -> Iterator[Row]:
    return map(attrgetter(*(_FIELDS[column.name] for column in columns)), runs)


def _is_named(name: str, written: str) -> bool:
    """In any letter case, unless it is written in double quotes."""
    if len(written) > 1 and written[0] == written[-1] == '"':
        return name == written[1:-1].replace('""', '"')
    return name.upper() == written.upper()
