"""The recent runs, from the histories of tasks, refreshes and loads."""

import json
from collections import Counter
from collections.abc import Iterator
from datetime import datetime

from snowpond.engine.syntax.names import spelled
from snowpond.viewer.onlooker import Onlooker, Record
from snowpond.viewer.picture import Run, State, node_id

_MOST_RUNS = 1500
_MOST_OF_ONE = 50
_STATES = {
    "SCHEDULED": State("Scheduled"),
    "EXECUTING": State("Running", "busy"),
    "SUCCEEDED": State("Succeeded", "good"),
    "SKIPPED": State("Skipped"),
    "CANCELLED": State("Cancelled", "warning"),
    "FAILED": State("Failed", "bad"),
    "FAILED_AND_AUTO_SUSPENDED": State("Failed", "bad"),
    "UPSTREAM_FAILED": State("Upstream failed", "warning"),
    "LOADED": State("Loaded", "good"),
    "PARTIALLY_LOADED": State("Partly loaded", "warning"),
    "LOAD_FAILED": State("Load failed", "bad"),
}


def task_runs(session: Onlooker, tasks: list[Record], chosen: str) -> tuple[list[Run], dict[str, datetime]]:
    """The runs of these rows of SHOW TASKS, and when each is next due."""
    by_id = {node_id("TASK", task): task for task in tasks}
    rows = _task_history(session, f"RESULT_LIMIT => {min(_MOST_RUNS + len(tasks), 10_000)}")
    if len(rows) >= _MOST_RUNS:  # busy tasks must not hide another's failure, or the runs of the one that is chosen
        failed = {node_id("TASK", row) for row in _task_history(session, "ERROR_ONLY => TRUE")}
        seen = {node_id("TASK", row) for row in rows if row["state"] != "SCHEDULED"}
        for key in ((failed - seen) | {chosen}) & by_id.keys():
            names = (by_id[key]["name"], spelled(by_id[key]["database_name"]), spelled(by_id[key]["schema_name"]))
            arguments = f"RESULT_LIMIT => {_MOST_OF_ONE}, TASK_NAME => ?, DATABASE_NAME => ?, SCHEMA_NAME => ?"
            rows += _task_history(session, arguments, *names)
    runs: dict[str, Run] = {}
    due: dict[str, datetime] = {}
    for row in rows:
        key = node_id("TASK", row)
        if key not in by_id:
            continue
        if row["state"] == "SCHEDULED":
            due[key] = row["scheduled_time"]
        else:
            run = _task_run(key, row, by_id[key]["definition"])
            runs[run.id] = run
    return list(runs.values()), due


def refreshes(session: Onlooker) -> Iterator[Run]:
    for row in session.ask(
        "SELECT * FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY("
        f"DATA_TIMESTAMP_START => DATEADD(day, -7, CURRENT_TIMESTAMP()), RESULT_LIMIT => {_MOST_RUNS // 3}))"
    ):
        key, statistics = node_id("DYNAMIC TABLE", row), json.loads(row["statistics"])
        yield Run(
            id=f"{key} {row['data_timestamp']} {row['query_id']}",
            node=key,
            state=_state(row["state"]),
            start=row["refresh_start_time"] or row["data_timestamp"],
            end=row["refresh_end_time"],
            message=row["state_message"],
            facts={
                "Trigger": row["refresh_trigger"],
                "Action": row["refresh_action"],
                "Rows inserted": statistics["numInsertedRows"],
                "Rows deleted": statistics["numDeletedRows"],
            },
        )


def loads(session: Onlooker) -> Iterator[Run]:
    repeats: Counter[str] = Counter()
    for row in session.ask(
        "SELECT *, pipe_catalog_name AS database_name, pipe_schema_name AS schema_name, pipe_name AS name "
        "FROM SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY WHERE pipe_name IS NOT NULL "
        f"ORDER BY last_load_time DESC, file_name DESC LIMIT {_MOST_RUNS // 3}"
    ):
        key = node_id("PIPE", row)
        load = f"{key} {row['last_load_time']} {row['file_name']}"
        repeats[load] += 1
        yield Run(
            id=f"{load} {repeats[load]}",
            node=key,
            state=_state(row["status"]),
            start=row["last_load_time"],
            end=row["last_load_time"],
            message=row["first_error_message"],
            facts={"File": row["file_name"], "Rows loaded": row["row_count"], "Errors": row["error_count"]},
        )


def _task_history(session: Onlooker, arguments: str, *values: str) -> list[Record]:
    return session.ask(f"SELECT * FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY({arguments}))", *values)


def _task_run(key: str, row: Record, definition: str) -> Run:
    return Run(
        id=f"{key} {row['graph_run_group_id']} {row['attempt_number']}",
        node=key,
        state=_state(row["state"]),
        start=row["query_start_time"] or row["completed_time"] or row["scheduled_time"],
        end=row["completed_time"],
        message=row["error_message"],
        sql=None if row["query_text"] == definition else row["query_text"],
        facts={
            "Started by": row["scheduled_from"].capitalize(),
            "Attempt": row["attempt_number"] if row["attempt_number"] > 1 else None,
            "When": row["condition_text"],
            "Returned": row["return_value"],
            "Query id": row["query_id"],
        },
    )


def _state(word: str) -> State:
    return _STATES.get(word.upper().replace(" ", "_"), State(word.capitalize()))
