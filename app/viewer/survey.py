"""Takes the picture, with the statements that any user can run."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import partial

from snowpond.engine.base.errors import SqlError
from snowpond.engine.syntax.names import Name
from snowpond.viewer.onlooker import Onlooker, Record
from snowpond.viewer.picture import Edge, Node, Picture, Run, State, full_name, node_id
from snowpond.viewer.runs import loads, refreshes, task_runs

_MOST_MESSAGES = 50


def survey(session: Onlooker, chosen: str) -> Picture:
    """`chosen` is the id of the node that the user is looking at, if any."""
    before = _now(session)
    tasks = session.ask("SHOW TASKS IN ACCOUNT")
    runs, due = task_runs(session, tasks, chosen)
    runs = sorted([*runs, *refreshes(session), *loads(session)], key=lambda run: run.start, reverse=True)
    latest = {run.node: run for run in reversed(runs)}
    latest |= {run.node: run for run in runs if run.state.tone == "busy"}
    edges = [
        Edge(f"{row['source_kind']} {row['source_name']}", f"{row['target_kind']} {row['target_name']}", row["link"])
        for row in session.ask("SELECT * FROM SNOWPOND.LOCAL.LINEAGE")
    ]
    linked = {end for edge in edges for end in (edge.source, edge.target)}
    nodes = [
        *(_stage(row) for row in session.ask("SHOW STAGES IN ACCOUNT")),
        *(_pipe(session, row, latest) for row in session.ask("SHOW PIPES IN ACCOUNT")),
        *(_task(row, latest, due) for row in tasks),
        *(_stream(session, row) for row in session.ask("SHOW STREAMS IN ACCOUNT")),
        *_dynamic_tables(session, latest),
        *(node for node in _tables_and_views(session) if node.id in linked),
    ]
    known = {node.id for node in nodes}  # DDL may come between any two of the statements
    now = _now(session)
    return Picture(
        now=now,
        frozen=now == before,
        zone=session.ask("SHOW PARAMETERS LIKE 'TIMEZONE'")[0]["value"],
        nodes=nodes,
        edges=[edge for edge in edges if edge.source in known and edge.target in known],
        runs=[run for run in runs if run.node in known],
        outbox=session.ask(f"SELECT * FROM SNOWPOND.LOCAL.OUTBOX ORDER BY sent_at DESC LIMIT {_MOST_MESSAGES}"),
    )


def _now(session: Onlooker) -> datetime:
    now: datetime = session.ask("SELECT CURRENT_TIMESTAMP() AS now")[0]["now"]
    return now


def _node(kind: str, row: Record) -> partial[Node]:
    place = str(Name.exactly(row["database_name"], row["schema_name"]))
    return partial(Node, id=node_id(kind, row), kind=kind, name=row["name"], place=place)


def _task(row: Record, latest: Mapping[str, Run], due: Mapping[str, datetime]) -> Node:
    key = node_id("TASK", row)
    last, is_started = latest.get(key), row["state"] == "started"
    if last and last.end and (last.sql or last.start < row["created_on"]):
        last = None  # of another body, or of the task that this one replaced
    return _node("TASK", row)(
        state=last.state if last else State("Scheduled" if key in due else "Waiting" if is_started else "Idle"),
        suspended=not is_started,
        message=last.message if last else None,
        sql=row["definition"],
        due=due.get(key),
        times={"Next due": due.get(key)},
        facts={
            "Task state": row["state"].capitalize(),
            "Suspended for": None if is_started else row["last_suspended_reason"],
            "Schedule": row["schedule"],
            "When": row["condition"],
            "Warehouse": row["warehouse"] or "Serverless",
        },
    )


def _stream(session: Onlooker, row: Record) -> Node:
    facts = {"Source": row["table_name"], "Mode": row["mode"]}
    node = partial(_node("STREAM", row), facts=facts, times={"Stale after": row["stale_after"]})
    if row["stale"] == "true":
        return node(state=State("Stale", "bad"), message=row["invalid_reason"])
    try:  # unlike SYSTEM$STREAM_HAS_DATA, a query does not keep a stream from going stale
        pending = session.ask(f"SELECT COUNT(*) AS pending FROM {full_name(row)}")[0]["pending"]
    except SqlError as error:
        return node(state=State("Unreadable", "bad"), message=error.message)
    return node(state=State(f"{pending:,} pending", "busy") if pending else State("Empty"), pending=int(pending))


def _pipe(session: Onlooker, row: Record, latest: Mapping[str, Run]) -> Node:
    node = partial(_node("PIPE", row), sql=row["definition"])
    try:
        status = json.loads(session.ask("SELECT SYSTEM$PIPE_STATUS(?) AS status", full_name(row))[0]["status"])
    except SqlError as error:
        return node(state=State("Unreadable", "bad"), message=error.message)
    execution, pending, last = status["executionState"], status["pendingFileCount"], latest.get(node_id("PIPE", row))
    if execution == "PAUSED":
        state = State("Paused")
    elif execution != "RUNNING":
        state = State(execution.partition("_")[0].capitalize(), "bad")
    elif pending:
        state = State(f"{pending:,} pending", "busy")
    else:
        state = last.state if last else State("Waiting")
    return node(
        state=state,
        message=status.get("error") or (last.message if last else None),
        facts={"Pipe state": execution, "Pending files": pending, "Last file": status.get("lastIngestedFilePath")},
    )


def _dynamic_tables(session: Onlooker, latest: Mapping[str, Run]) -> Iterator[Node]:
    shown = session.ask("SHOW DYNAMIC TABLES IN ACCOUNT")
    if not shown:
        return
    summaries = session.ask("SELECT * FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLES(RESULT_LIMIT => 10000))")
    by_name, now = {each["qualified_name"]: each for each in summaries}, _now(session)
    for row in shown:
        summary, last = by_name.get(full_name(row), {}), latest.get(node_id("DYNAMIC TABLE", row))
        lag = (now - row["data_timestamp"]).total_seconds() if row["data_timestamp"] else None
        target = summary.get("target_lag_sec")
        reason = json.loads(summary.get("scheduling_state", "{}")).get("reason_message")
        yield _node("DYNAMIC TABLE", row)(
            state=State("Refreshing", "busy") if last and last.state.tone == "busy" else _freshness(row, lag, target),
            message=summary.get("last_completed_refresh_state_message") or reason,
            sql=row["text"],
            suspended=row["scheduling_state"] == "SUSPENDED",
            lag=lag,
            target_lag=target,
            times={"Data as of": row["data_timestamp"]},
            facts={
                "Target lag": row["target_lag"],
                "Refresh mode": row["refresh_mode"],
                "Why that mode": row["refresh_mode_reason"],
                "Suspended for": reason,
                "Rows": row["rows"],
            },
        )


def _freshness(row: Record, lag: float | None, target: int | None) -> State:
    match row["lifecycle_state"]:
        case "FAILING":
            return State("Failed", "bad")
        case "IMPACTED":
            return State("Held up", "warning")
        case "ACTIVE" if lag is not None and target:
            return State("Behind target", "warning") if lag > target else State("Within target", "good")
        case "ACTIVE":
            return State("Active", "good")
        case other:
            return State(other.capitalize())


def _stage(row: Record) -> Node:
    return _node("STAGE", row)(state=State("External" if row["url"] else "Internal"), facts={"URL": row["url"] or None})


def _tables_and_views(session: Onlooker) -> Iterator[Node]:
    for row in session.ask("SHOW TABLES IN ACCOUNT"):
        yield _node("TABLE", row)(state=State(f"{row['rows']:,} {'row' if row['rows'] == 1 else 'rows'}"))
    for row in session.ask("SHOW VIEWS IN ACCOUNT"):
        yield _node("VIEW", row)(state=State("Defined"), sql=row["text"])
