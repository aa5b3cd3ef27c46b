"""The system functions of a running task, and the one that cancels it."""

from collections.abc import Callable, Mapping

from snowpond.engine.base.clock import iso_time
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function, session_function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.scheduler import Scheduler
from snowpond.scheduler.tasks.links import Links
from snowpond.scheduler.tasks.runs.dispatcher import Dispatcher
from snowpond.scheduler.tasks.runs.task_execution import TaskExecution
from snowpond.scheduler.tasks.task import Task

_LONGEST_RETURN_VALUE_BYTES = 10 * 1024
_RUNTIME_INFO: Mapping[str, Callable[[TaskExecution], str | None]] = {
    "CURRENT_TASK_NAME": lambda run: run.engine.catalog.qualified(run.task),
    "CURRENT_ROOT_TASK_NAME": lambda run: run.engine.catalog.qualified(run.plan.root),
    "CURRENT_ROOT_TASK_UUID": lambda run: run.row.attempt.root_uuid,
    "CURRENT_TASK_GRAPH_RUN_GROUP_ID": lambda run: run.row.attempt.group_id,
    "CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP": lambda run: iso_time(run.row.attempt.scheduled_time),
    "LAST_SUCCESSFUL_TASK_GRAPH_RUN_GROUP_ID": lambda run: run.root_state.last_good_group,
    "LAST_SUCCESSFUL_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP": lambda run: iso_time(run.root_state.last_good_time),
}


@session_function("SYSTEM$SET_RETURN_VALUE", TEXT, returns=TEXT)
def set_return_value(session: Session, value: str | None) -> str | None:
    execution = _execution(session, "SYSTEM$SET_RETURN_VALUE")
    if value and len(value.encode()) > _LONGEST_RETURN_VALUE_BYTES:
        raise invalid("A task's return value cannot be longer than 10 kB", Condition.TOO_LONG)
    execution.return_value = value
    return value


@session_function("SYSTEM$GET_PREDECESSOR_RETURN_VALUE", TEXT, returns=TEXT)
def get_predecessor_return_value(session: Session, task_name: str | None = None) -> str | None:
    execution = _execution(session, "SYSTEM$GET_PREDECESSOR_RETURN_VALUE")
    task, tasks = execution.task, execution.plan.tasks
    if task_name is None:
        found = [tasks[each] for each in task.predecessors if each in tasks]
        if len(found) != 1:
            problem = "several enabled predecessors, so one must be named" if found else "no predecessor in this run"
            raise invalid(f"Task {task.name} has {problem}", Condition.INVALID_ARGUMENT)
    else:
        _, *ancestors = Links(tasks.values()).with_ancestors(task)
        if not (found := [each for each in ancestors if each.name == task_name]):
            raise SqlError(
                f"Task '{task_name}' is not an enabled predecessor or ancestor of {task.name} in this run",
                Condition.UNDEFINED_OBJECT,
                hint="The name is unqualified, and its letter case counts.",
            )
    row = execution.earlier_rows.get(found[0].id)
    return row.return_value if row else None


@function("SYSTEM$GET_TASK_GRAPH_CONFIG", TEXT)
def get_task_graph_config(call: Call, path: BoundExpr | None = None) -> BoundExpr:
    config = call.context.parameter(TEXT, lambda session, binds: _execution(session, call.name).row.attempt.config)
    return config if path is None else call.cast(call.apply("GET_PATH", call.apply("PARSE_JSON", config), path), TEXT)


@session_function("SYSTEM$CURRENT_USER_TASK_NAME", returns=TEXT)
def current_user_task_name(session: Session) -> str:
    return session.catalog.qualified(_execution(session, "SYSTEM$CURRENT_USER_TASK_NAME").task)


@session_function("SYSTEM$TASK_RUNTIME_INFO", TEXT, returns=TEXT)
def task_runtime_info(session: Session, key: str | None) -> str | None:
    execution, wanted = _execution(session, "SYSTEM$TASK_RUNTIME_INFO"), (key or "").upper()
    if wanted not in _RUNTIME_INFO:
        message = f"Invalid argument '{key}' for SYSTEM$TASK_RUNTIME_INFO"
        raise SqlError(message, Condition.INVALID_ARGUMENT, hint=did_you_mean(wanted, _RUNTIME_INFO))
    return _RUNTIME_INFO[wanted](execution)


@session_function("SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS", TEXT, returns=TEXT)
def cancel_ongoing_executions(session: Session, task_name: str | None) -> str:
    task = session.lookup.get(Task, Name.parse(task_name or ""), Privilege.OPERATE)
    session.require(task, Privilege.OPERATE)

    async def cancel() -> int:
        return session.engine.service(Dispatcher).cancel(task)

    if count := session.engine.service(Scheduler).wait_for(session, cancel):
        return f"Marked {count} task run(s) for cancellation."
    return f"Task {task.name} has no currently running executions."


def _execution(session: Session, function_name: str) -> TaskExecution:
    execution = session.attachments.get(TaskExecution)
    if execution is None:
        raise invalid(f"The function {function_name} must be called from within a task", Condition.WRONG_STATE)
    return execution
