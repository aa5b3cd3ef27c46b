"""One failure, for a test of the user's own."""

from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.syntax.names import Name
from snowpond.errors import Error
from snowpond.scheduler.tasks.task import Task
from snowpond.scheduler.upsets.failures import Failures


def plan_failure(engine: Engine, name: str, at: str, database: str | None, schema: str | None) -> None:
    lookup = Lookup(
        engine.catalog.snapshot(), database, schema, session_id=0, on_other_case=lambda written, found: None
    )
    try:
        target = lookup.find(DynamicTable, Name.parse(name)) or lookup.get(Task, Name.parse(name))
    except SqlError as error:
        raise Error(error.message, hint=error.hint) from None
    if at and isinstance(target, DynamicTable):
        raise Error("A refresh is one statement, so it can fail only at its start")
    owner = engine.catalog.qualified(target)
    engine.service(Failures).plan(lambda step: step.owner == owner and _folded(step.text).startswith(_folded(at)))


def _folded(text: str) -> str:
    return " ".join(text.split()).upper()
