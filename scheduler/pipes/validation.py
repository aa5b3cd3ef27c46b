"""VALIDATE_PIPE_LOAD, which reads again the files in which a pipe found errors."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ
from snowpond.engine.compiler.binder.table_functions import TABLE_FUNCTIONS, computed_table_function
from snowpond.engine.features.loading.copying.history import loads_of
from snowpond.engine.features.loading.copying.validation_mode import ERROR_COLUMNS, errors_in_files
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.pipes.pipe import Pipe, in_schema_of

_LOOKS_BACK = timedelta(days=14)


@computed_table_function(
    "VALIDATE_PIPE_LOAD", ERROR_COLUMNS, required=2, PIPE_NAME=TEXT, START_TIME=TIMESTAMP_LTZ, END_TIME=TIMESTAMP_LTZ
)
def validate_pipe_load(session: Session, arguments: Mapping[str, Any]) -> list[Row]:
    pipe, now = session.lookup.get(Pipe, Name.parse(arguments["PIPE_NAME"] or "")), session.running.started
    session.require(pipe, "MONITOR")
    if arguments["START_TIME"] is None:
        raise invalid("The START_TIME of VALIDATE_PIPE_LOAD cannot be NULL", Condition.INVALID_ARGUMENT)
    start, end = max(arguments["START_TIME"], now - _LOOKS_BACK), arguments.get("END_TIME") or now
    with in_schema_of(session, pipe.parent):
        job = pipe.job(session)
        session.require(job.table, Privilege.SELECT)
        if job.options.match_by_column_name or (job.transform and job.format.type != "CSV"):
            raise invalid("VALIDATE_PIPE_LOAD does not support MATCH_BY_COLUMN_NAME, or a transform of other than CSV")
        loads = (load for load in loads_of(session, job.table) if load.pipe_id == pipe.id and load.errors_seen)
        return list(errors_in_files(job, {load.name: None for load in loads if start <= load.time <= end}))


TABLE_FUNCTIONS["INFORMATION_SCHEMA.VALIDATE_PIPE_LOAD"] = TABLE_FUNCTIONS["VALIDATE_PIPE_LOAD"]
