"""GRANT OWNERSHIP suspends a task, and cuts its links to the tasks that do not go to the new owner with it."""

from collections.abc import Iterator, Mapping

from snowpond.engine.features.access.securables import ON_GRANT
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.tasks.links import links_in
from snowpond.scheduler.tasks.task import SuspensionReason, Task


def _follow_new_owners(session: Session, granted: Mapping[int, CatalogObject]) -> Iterator[Task]:
    now, tasks = session.engine.clock.now(), [each for each in granted.values() if isinstance(each, Task)]
    for schema_id in {task.parent for task in tasks}:
        before = links_in(session.engine, schema_id)
        after = before.changed(task for task in tasks if task.parent == schema_id)
        for task in after.tasks.values():
            old, strangers = before.tasks[task.id], {each.id for each in after.above(task) if each.owner != task.owner}
            changed = task.cut_from(strangers, now) if strangers else task
            if task.owner != old.owner and old.is_resumed:
                changed = changed.suspended(now, SuspensionReason.GRANT_OWNERSHIP)
            if changed is not task:
                yield changed


ON_GRANT.append(_follow_new_owners)
