"""SYSTEM$PIPE_STATUS, SHOW PIPES, INFORMATION_SCHEMA.PIPES and GET_DDL."""

import msgspec

from snowpond.engine.base.clock import iso_time
from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.catalog_views import Values, catalog_view
from snowpond.engine.commands.objects.ddl_text import ddl_of, quoted
from snowpond.engine.commands.objects.showing import Listing, showable
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.model.results import result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name, spelled
from snowpond.scheduler.pipes.ingestion import Ingestion
from snowpond.scheduler.pipes.pipe import Pipe, why_stopped
from snowpond.scheduler.pipes.queue import FileState, Queue


@session_function("SYSTEM$PIPE_STATUS", TEXT, returns=TEXT)
def pipe_status(session: Session, name: str | None) -> str:
    engine, pipe = session.engine, session.lookup.get(Pipe, Name.parse(name or ""))
    ingestion, queue = engine.service(Ingestion), Queue(engine, pipe)
    stop, pending = (
        ingestion.why_not_loading(pipe),
        [(name, entry.since) for name, entry in queue.entries(FileState.QUEUED)],
    )
    if engine.clock.frozen and pipe.auto_ingest and not why_stopped(engine, pipe):
        pending += [(name, engine.clock.now()) for name in sorted(queue.arrivals().whole)]
    status: dict[str, object] = {"executionState": stop.state if stop else "RUNNING"}
    if pending:
        status |= {"oldestPendingFilePath": pending[0][0], "oldestFileTimestamp": iso_time(pending[0][1])}
    status["pendingFileCount"] = len(pending)
    for path, entry in queue.entries(FileState.LOADED)[-1:]:
        status |= {"lastIngestedTimestamp": iso_time(entry.since), "lastIngestedFilePath": path}
    return msgspec.json.encode(status | ({"error": stop.error} if stop and stop.error else {})).decode()


@catalog_view(
    "PIPES",
    [Pipe],
    "PIPE",
    "PIPE_CATALOG PIPE_SCHEMA PIPE_NAME PIPE_OWNER DEFINITION IS_AUTOINGEST_ENABLED CREATED:time LAST_ALTERED:time "
    "COMMENT PATTERN",
    usage=True,
)
def pipes_view(session: Session, pipe: Pipe) -> list[Values]:
    is_automatic = "YES" if pipe.auto_ingest else "NO"
    return [{"DEFINITION": pipe.definition, "IS_AUTOINGEST_ENABLED": is_automatic, "PATTERN": pipe.pattern}]


@ddl_of.register
def pipe_ddl(pipe: Pipe, session: Session, name: str) -> str:
    options = {
        "auto_ingest": str(pipe.auto_ingest).lower(),
        "error_integration": pipe.error_integration and spelled(pipe.error_integration),
        "aws_sns_topic": pipe.sns_topic and quoted(pipe.sns_topic),
        "integration": pipe.integration and quoted(spelled(pipe.integration)),
        "comment": pipe.comment and quoted(pipe.comment),
    }
    clauses = " ".join(f"{key}={value}" for key, value in options.items() if value)
    return f"create or replace pipe {name} {clauses} as {pipe.definition};"


def _listed(session: Session, pipe: Pipe) -> Values:
    stop = why_stopped(session.engine, pipe)
    return {
        "definition": pipe.definition,
        "notification_channel": pipe.sns_topic,
        "integration": pipe.integration,
        "pattern": pipe.pattern,
        "error_integration": pipe.error_integration,
        "invalid_reason": stop and stop.error,
        "kind": "STAGE",
    }


_COLUMNS = result_columns(
    "created_on, name, database_name, schema_name, definition, owner, notification_channel, comment, integration, "
    "pattern, error_integration, owner_role_type, invalid_reason, kind",
    {"created_on": TIMESTAMP_LTZ},
)
showable("PIPES", Listing(Pipe, _COLUMNS, _listed), describes="PIPE")
