"""ALTER TASK, and SYSTEM$TASK_DEPENDENTS_ENABLE."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.leniency import Leniency
from snowpond.engine.base.types import TEXT
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.altering import Action
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader
from snowpond.scheduler.jobs import checked_sql
from snowpond.scheduler.tasks.ddl import options
from snowpond.scheduler.tasks.ddl.rules import allow_change, check_change, check_room_for
from snowpond.scheduler.tasks.links import links_in
from snowpond.scheduler.tasks.privileges import require_execution, require_resources
from snowpond.scheduler.tasks.root_state import current_version, save_version
from snowpond.scheduler.tasks.task import SuspensionReason, Task


class Change(Action[Task]):
    """A change to the definition, which makes a new version of the graph."""

    @abstractmethod
    def changed(self, session: Session, task: Task) -> Task: ...

    def apply(self, session: Session, target: Task) -> None:
        task = self.changed(session, target).succeeding(target, session.engine.clock.now())
        check_change(session, target, task)
        altering.save(session, task)


@dataclass(frozen=True)
class ChangeTaskOptions(Change):
    given: Options
    unset: Sequence[str] = ()

    def changed(self, session: Session, task: Task) -> Task:
        return options.with_options(session, task, self.given, self.unset)


@dataclass(frozen=True)
class AddAfter(Change):
    names: Sequence[Name]

    def changed(self, session: Session, task: Task) -> Task:
        added = options.sibling_ids(session, task, self.names)
        return replace(task, predecessors=tuple(dict.fromkeys(task.predecessors + added)))


@dataclass(frozen=True)
class RemoveAfter(Change):
    names: Sequence[Name]

    def changed(self, session: Session, task: Task) -> Task:
        removed = {session.lookup.beside(task).get(Task, name).id: name for name in self.names}
        for stranger in removed.keys() - set(task.predecessors):
            raise invalid(f"Task {removed[stranger]} is not a predecessor of {task.name}", Condition.UNDEFINED_OBJECT)
        return replace(task, predecessors=tuple(each for each in task.predecessors if each not in removed))


@dataclass(frozen=True)
class ModifyBody(Change):
    body: str

    def changed(self, session: Session, task: Task) -> Task:
        return replace(task, body=checked_sql(session, self.body, "the task's body"))


@dataclass(frozen=True)
class ModifyCondition(Change):
    condition: str | None

    def changed(self, session: Session, task: Task) -> Task:
        return replace(task, condition=self.condition)


class Operation(Action[Task]):
    def privilege(self, target: Task) -> str:
        return Privilege.OPERATE


class Suspend(Operation):
    def apply(self, session: Session, target: Task) -> None:
        if not target.is_root:
            allow_change(session, links_in(session.engine, target.parent).with_ancestors(target))
        if target.is_resumed or target.untouched:
            altering.save(session, target.suspended(session.engine.clock.now(), SuspensionReason.USER_SUSPENDED))


class Resume(Operation):
    def apply(self, session: Session, target: Task) -> None:
        _resume(session, [target])


@session_function("SYSTEM$TASK_DEPENDENTS_ENABLE", TEXT, returns=TEXT)
def enable_dependents(session: Session, name: str | None) -> str:
    with session.catalog.lock:
        task = session.lookup.get(Task, Name.parse(name or ""))
        _resume(session, links_in(session.engine, task.parent).with_dependents(task))
    return f"Task {session.catalog.qualified(task)} and its dependent tasks were resumed."


def _resume(session: Session, tasks: Sequence[Task]) -> None:
    """Resume the tasks, of which the first must be upstream of all the others."""
    engine, first = session.engine, tasks[0]
    links = links_in(engine, first.parent)
    for task in tasks:
        session.require(task, Privilege.OPERATE)
        require_execution(session, task)
        require_resources(session, task)
    resumed = [task.resumed(engine.clock.now()) for task in tasks if not task.is_resumed]
    if first.is_root and not resumed:
        return
    allow_change(session, links.with_ancestors(first))
    check_room_for(session, len(resumed))
    edits = []
    if first.is_root:
        links.check_one_root(first)
        if not (first.schedule or first.condition):
            session.allow(Leniency.RESUME_MANUAL_TASK, name=first.name)
        edits = save_version(engine, first, current_version(engine, links.changed(resumed), first))
    altering.save(session, *resumed, also=edits)


def _parse_action(reader: Reader) -> Action[Task] | None:
    match reader.accept("RESUME", "SUSPEND", "ADD AFTER", "REMOVE AFTER", "MODIFY AS", "MODIFY WHEN", "REMOVE WHEN"):
        case "RESUME":
            return Resume()
        case "SUSPEND":
            return Suspend()
        case "ADD AFTER":
            return AddAfter(options.read_task_names(reader))
        case "REMOVE AFTER":
            return RemoveAfter(options.read_task_names(reader))
        case "MODIFY AS":
            return ModifyBody(reader.rest())
        case "MODIFY WHEN":
            return ModifyCondition(options.read_condition(reader))
        case "REMOVE WHEN":
            return ModifyCondition(None)
    if reader.at("RENAME TO"):
        raise SqlError("A task cannot be renamed", Condition.UNSUPPORTED, hint="Clone it, and drop the original.")
    return None


def _parse_options(reader: Reader) -> Action[Task] | None:
    given = Options("the task", {})
    if reader.at("SET CONTACT", "UNSET CONTACT"):
        return None
    if reader.accept("UNSET"):
        return ChangeTaskOptions(given, reader.listed(lambda: reader.accept(options.EXECUTE_AS) or reader.word()))
    if reader.accept("SET"):
        while given.read_more(reader) or options.read_execute_as(reader, given):
            reader.accept(",")
    return ChangeTaskOptions(given) if given.values else None


altering.alterable(Task, _parse_action, altering.tags, _parse_options)
