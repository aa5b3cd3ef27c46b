"""EXECUTE TASK, with USING CONFIG, AWAIT and RETRY."""

from abc import abstractmethod
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.leniency import Leniency
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, refuse_if_read_only, statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader
from snowpond.scheduler.jobs import CURRENT_JOB, is_unattended
from snowpond.scheduler.scheduler import Scheduler
from snowpond.scheduler.tasks.config import parse_config
from snowpond.scheduler.tasks.history.recorder import CompletedRuns, rooted_at
from snowpond.scheduler.tasks.history.records import Origin, RunState
from snowpond.scheduler.tasks.links import links_in
from snowpond.scheduler.tasks.privileges import require_execution, require_resources
from snowpond.scheduler.tasks.runs.dispatcher import Dispatcher
from snowpond.scheduler.tasks.runs.graph_execution import GraphExecution
from snowpond.scheduler.tasks.runs.plan import GraphPlan
from snowpond.scheduler.tasks.task import Task
from snowpond.scheduler.upsets.turns import Turns

_STATUS = result_columns("status")
_AWAITED = result_columns("MESSAGE, GRAPH_RUN_GROUP_ID, STATUS")
_RETRY_WITHIN = timedelta(days=14)
_NAMES_IN_NOTICE = 5


@dataclass(frozen=True)
class RunRequest(Statement):
    """Cancelling the statement ends only the wait: the run goes on."""

    CHECKS = Checks.ITSELF

    name: Name
    written: str
    awaits: bool

    statement_kind = StatementKind(Verb.EXECUTE, "TASK")

    @abstractmethod
    def make_run(self, engine: Engine, plan: GraphPlan) -> GraphExecution:
        """Called on the scheduler's thread."""

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(_AWAITED if self.awaits else _STATUS)

    def run(self, session: Session, binds: Binds) -> Result:
        refuse_if_read_only(session)
        engine, plan = session.engine, self._plan(session)
        run, waited = engine.service(Scheduler).wait_for(session, partial(self._submit, engine, plan, is_unattended()))
        if not waited or (run.errors and engine.settings.is_drill and not is_unattended()):  # the scenario must go on
            return _answer(f"Task {plan.first.name} is scheduled to run immediately.")
        if run.errors or run.state is RunState.EXECUTING:
            raise _failure(run)
        is_skipped = run.state is RunState.SKIPPED
        if self.awaits:
            subject = f"{'Task' if plan.is_standalone else 'Task graph'} '{session.catalog.qualified(plan.first)}'"
            row = f"{subject} {'was skipped' if is_skipped else 'completed'}.", run.attempt.group_id, run.state.value
            return Result.table(_AWAITED, [row])
        if is_skipped:
            return _answer(f"Task {self.written} was skipped, because its WHEN condition is false.")
        return _answer(f"Task {self.written} executed, {len(run.participants)} task(s) in the graph.")

    def _plan(self, session: Session) -> GraphPlan:
        engine = session.engine
        with engine.catalog.lock:
            task = session.lookup.get(Task, self.name, Privilege.OPERATE)
            session.require(task, Privilege.OPERATE)
            require_execution(session, task)
            require_resources(session, task)
            if not task.is_root:
                session.allow(Leniency.EXECUTE_CHILD, name=task.name)
            links_in(engine, task.parent).check_one_root(task)
            plan = GraphPlan.starting_at(engine, task, takes_untouched=not engine.settings.strict)
        if names := [task.name for task in plan.dependents if not task.is_resumed]:
            more = f" and {len(names) - _NAMES_IN_NOTICE} more" if len(names) > _NAMES_IN_NOTICE else ""
            session.allow(Leniency.UNRESUMED_TASKS, names=", ".join(names[:_NAMES_IN_NOTICE]) + more)
        return plan

    async def _submit(self, engine: Engine, plan: GraphPlan, is_from_task: bool) -> tuple[GraphExecution, bool]:
        """Gives the run, and whether it was waited for."""
        dispatcher = engine.service(Dispatcher)
        if self.awaits and dispatcher.is_busy(plan.root):
            message = f"Task {plan.first.name} cannot start at once for AWAIT: a run is already in progress"
            raise invalid(message, Condition.IN_USE)
        # A task does not wait for a graph that is running: that run may be its own, or be waiting for it.
        waits = self.awaits or not (engine.settings.strict or (is_from_task and dispatcher.runs_of(plan.root)))
        run = self.make_run(engine, plan)
        job = dispatcher.enqueue(run, is_awaited=waits)
        if waits:
            async with engine.service(Turns).lent() if is_from_task else nullcontext():
                await CURRENT_JOB.get().join(job)
        return run, waits


@dataclass(frozen=True)
class ExecuteTask(RunRequest):
    config: str | None

    def make_run(self, engine: Engine, plan: GraphPlan) -> GraphExecution:
        return engine.service(Dispatcher).run_on_request(plan, self.config)


@dataclass(frozen=True)
class RetryTask(RunRequest):
    group_id: str | None
    """None for the last run."""

    def make_run(self, engine: Engine, plan: GraphPlan) -> GraphExecution:
        completed, root = engine.service(CompletedRuns), plan.root
        for run in engine.service(Dispatcher).runs_of(root):
            if self.group_id in (None, run.attempt.group_id):
                raise self._refusal("the run is still in progress")
        runs = completed.graphs.newest_first(rooted_at(root.uuid))
        last = next((run for run in runs if self.group_id in (None, run.attempt.group_id)), None)
        if last is None:
            raise self._refusal(f"it has no run of the group '{self.group_id}'" if self.group_id else "it has not run")
        attempt = last.attempt
        if not last.state.is_error:
            raise self._refusal("the run did not fail and was not cancelled")
        if attempt.graph_version != plan.version.number:
            raise self._refusal("its graph has been modified since the run")
        if engine.clock.now() - attempt.scheduled_time > _RETRY_WITHIN:
            raise self._refusal("the run's first attempt is more than 14 days old")
        first = engine.catalog.live(Task, attempt.first_task_id) or root
        return GraphExecution(
            engine,
            GraphPlan.starting_at(engine, first, takes_untouched=attempt.takes_untouched),
            replace(attempt, number=attempt.number + 1, origin=Origin.MANUAL_RETRY),
            completed.latest_rows(attempt).values(),
        )

    def _refusal(self, reason: str) -> SqlError:
        return invalid(f"Cannot retry task {self.written}: {reason}", Condition.WRONG_STATE)


@statement("EXECUTE TASK")
def parse_execute_task(reader: Reader) -> Statement:
    start, is_indirect, name = reader.index, reader.at("IDENTIFIER ("), reader.name()
    written = str(name) if is_indirect else reader.text_of(slice(start, reader.index))
    if reader.accept("RETRY"):
        group_id = None if reader.expect("LAST", "GRAPH RUN GROUP") == "LAST" else reader.string()
        return RetryTask(name, written, awaits=False, group_id=group_id)
    config = reader.string() if reader.accept("USING CONFIG =") else None
    if config is not None:
        parse_config(config)
    return ExecuteTask(name, written, awaits=bool(reader.accept("AWAIT")), config=config)


def _answer(message: str) -> Result:
    return Result.table(_STATUS, [(message,)])


def _failure(run: GraphExecution) -> SqlError:
    if not run.errors:
        return SqlError(f"The run of task {run.plan.first.name} was cut short", Condition.INTERNAL)
    row, cause = min(run.errors, key=lambda each: not each[0].state.is_failure)
    outcome = "failed" if row.state.is_failure else "was cancelled"
    others = f" {len(run.errors) - 1} more task(s) did not succeed." if len(run.errors) > 1 else ""
    message = f"Task {row.name} {outcome}: {str(cause).rstrip('.')}.{others} Graph run group: {run.attempt.group_id}"
    return cause.reworded(message)
