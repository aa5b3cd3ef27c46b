"""Closes the records of the runs that were in progress when the server last stopped."""

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.storage.journal import Edit
from snowpond.scheduler.tasks.history.recorder import CompletedRuns, Recorder
from snowpond.scheduler.tasks.history.records import GraphRun, RunState, TaskRun
from snowpond.scheduler.tasks.runs.plan import GraphPlan, row_for
from snowpond.scheduler.tasks.task import Task

_STOPPED = "The server stopped before the run ended."


def fail_interrupted_runs(engine: Engine) -> None:
    recorder, now = engine.service(Recorder), engine.clock.now()
    failed = [
        replace(row, state=RunState.FAILED, completed=now, error_code=Condition.SHUTDOWN.number, error_message=_STOPPED)
        for row in recorder.executing_tasks.values()
    ]
    edits: list[Edit] = []
    for graph in recorder.executing_graphs.values():
        rows = [row for row in failed if row.attempt == graph.attempt]
        if graph.error_task is None:
            culprit = rows[0].name if rows else None
            graph = replace(graph, error_task=culprit, error_code=Condition.SHUTDOWN.number, error_message=_STOPPED)
        for row in (*rows, *_never_reached(engine, graph, rows)):
            edits += recorder.task(row)
        edits += recorder.graph(replace(graph, state=RunState.FAILED))
    if edits:
        recorder.save(*edits)


def _never_reached(engine: Engine, graph: GraphRun, failed: list[TaskRun]) -> list[TaskRun]:
    """Rows for the tasks downstream of the failed ones, if the graph is still the one that ran."""
    attempt = graph.attempt
    if (first := engine.catalog.live(Task, attempt.first_task_id)) is None:
        return []
    plan = GraphPlan.starting_at(engine, first, takes_untouched=attempt.takes_untouched)
    if (plan.root.uuid, plan.version.number) != (attempt.root_uuid, attempt.graph_version):
        return []
    recorded = {
        key for key, row in engine.service(CompletedRuns).latest_rows(attempt).items() if row.attempt == attempt
    }
    stopped = list(failed)
    for row in stopped:
        for key, predecessors in plan.predecessors.items():
            if row.task_id in predecessors and key not in recorded:
                recorded.add(key)
                stopped.append(row_for(plan.tasks[key], attempt, RunState.SKIPPED, row.skip_reason))
    return stopped[len(failed) :]
