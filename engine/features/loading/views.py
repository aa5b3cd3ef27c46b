"""What the Information Schema and ACCOUNT_USAGE say of stages, file formats and loads."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.catalog_views import Values, catalog_view, typed_columns
from snowpond.engine.commands.objects.ddl_text import ddl_of, quoted
from snowpond.engine.commands.objects.showing import held
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.features.loading.copying.history import Load, loads_of
from snowpond.engine.features.loading.formats.named import FileFormat, shown_option
from snowpond.engine.features.loading.formats.options import defaults
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.objects import ACCOUNT_ID, CatalogObject, Database, Table
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

_COPY_HISTORY = typed_columns(
    "FILE_NAME STAGE_LOCATION LAST_LOAD_TIME:time ROW_COUNT:number ROW_PARSED:number FILE_SIZE:number "
    "FIRST_ERROR_MESSAGE FIRST_ERROR_LINE_NUMBER:number FIRST_ERROR_CHARACTER_POS:number FIRST_ERROR_COLUMN_NAME "
    "ERROR_COUNT:number ERROR_LIMIT:number STATUS TABLE_CATALOG_NAME TABLE_SCHEMA_NAME TABLE_NAME PIPE_CATALOG_NAME "
    "PIPE_SCHEMA_NAME PIPE_NAME PIPE_RECEIVED_TIME:time BYTES_BILLED:number"
)
_LOAD_HISTORY = typed_columns(
    "SCHEMA_NAME:name FILE_NAME TABLE_NAME:name LAST_LOAD_TIME:time STATUS ROW_COUNT:number ROW_PARSED:number "
    "FIRST_ERROR_MESSAGE FIRST_ERROR_LINE_NUMBER:number FIRST_ERROR_CHARACTER_POSITION:number FIRST_ERROR_COL_NAME "
    "ERROR_COUNT:number ERROR_LIMIT:number"
)
_SHOWN_FOR = timedelta(days=14)


@computed_table_function(
    "INFORMATION_SCHEMA.COPY_HISTORY",
    _COPY_HISTORY,
    required=2,
    TABLE_NAME=TEXT,
    START_TIME=TIMESTAMP_LTZ,
    END_TIME=TIMESTAMP_LTZ,
    PIPE_NAME=TEXT,
)
def copy_history(session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    table, now = session.lookup.get(Table, Name.parse(arguments["TABLE_NAME"] or "")), session.running.started
    start, end = max(arguments["START_TIME"] or now, now - _SHOWN_FOR), arguments.get("END_TIME") or now
    pipe = tuple(part.text for part in Name.parse(name).parts) if (name := arguments.get("PIPE_NAME")) else None
    for load in loads_of(session, table):
        is_of_dropped_pipe = load.pipe_id is not None and session.catalog.live(CatalogObject, load.pipe_id) is None
        if not is_of_dropped_pipe and start <= load.time <= end and (pipe is None or load.pipe[-len(pipe) :] == pipe):
            yield _copy_row(session, table, load)


@system_view("SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY", _COPY_HISTORY)
def account_copy_history(session: Session, database: str) -> Iterator[Row]:
    return (_copy_row(session, t, load) for t in held(session, Table, ACCOUNT_ID) for load in loads_of(session, t))


@system_view("INFORMATION_SCHEMA.LOAD_HISTORY", _LOAD_HISTORY)
def load_history(session: Session, database: str) -> Iterator[Row]:
    for table in held(session, Table, session.lookup.get(Database, Name.exactly(database)).id):
        for load in loads_of(session, table):
            if not load.pipe and load.time >= session.running.started - _SHOWN_FOR:
                yield (
                    *(session.catalog.path(table)[1], load.label, table.name, load.time, load.status),
                    *(load.rows_loaded, load.rows_parsed, *_errors(load)),
                )


@catalog_view(
    "STAGES",
    [Stage],
    "STAGE",
    "STAGE_CATALOG STAGE_SCHEMA STAGE_NAME STAGE_URL STAGE_TYPE STAGE_OWNER COMMENT CREATED:time LAST_ALTERED:time",
    usage=True,
)
def stages_view(session: Session, stage: Stage) -> list[Values]:
    values: Values = {"STAGE_URL": stage.url, "STAGE_TYPE": "External Named" if stage.url else "Internal Named"}
    return [values] if type(stage) is Stage else []


@catalog_view(
    "FILE_FORMATS",
    [FileFormat],
    "FILE_FORMAT",
    "FILE_FORMAT_CATALOG FILE_FORMAT_SCHEMA FILE_FORMAT_NAME FILE_FORMAT_OWNER FILE_FORMAT_TYPE RECORD_DELIMITER "
    "FIELD_DELIMITER SKIP_HEADER:number DATE_FORMAT TIME_FORMAT TIMESTAMP_FORMAT BINARY_FORMAT ESCAPE "
    "ESCAPE_UNENCLOSED_FIELD TRIM_SPACE FIELD_OPTIONALLY_ENCLOSED_BY NULL_IF COMPRESSION "
    "ERROR_ON_COLUMN_COUNT_MISMATCH CREATED:time LAST_ALTERED:time COMMENT",
    usage=True,
)
def file_formats_view(session: Session, target: FileFormat) -> list[Values]:
    options = target.format.options
    shown = {
        key: value if isinstance(value, str) and value else shown_option(key, value) for key, value in options.items()
    }
    return [{**shown, "FILE_FORMAT_TYPE": target.format.type}]


@ddl_of.register
def file_format_ddl(target: FileFormat, session: Session, name: str) -> str:
    usual = defaults(target.format.type).options | {"TYPE": "CSV"}
    options = {key: value for key, value in target.format.options.items() if value != usual[key]}
    options |= {} if target.comment is None else {"COMMENT": target.comment}
    return "".join(
        [f"CREATE OR REPLACE FILE FORMAT {name}\n", *(f"\t{k} = {_written(v)}\n" for k, v in options.items()), ";"]
    )


def _written(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(quoted, value))})"
    return (quoted(value) if value else "NONE") if isinstance(value, str) else str(value).upper()


def _copy_row(session: Session, table: Table, load: Load) -> Row:
    return (
        *(load.name, load.label.removesuffix(load.name), load.time, load.rows_loaded, load.rows_parsed, load.size),
        *(*_errors(load), load.status.replace("_", " ").capitalize(), *session.catalog.path(table)),
        *(*(load.pipe or [None] * 3), load.received_on, load.size if load.pipe else None),
    )


def _errors(load: Load) -> Row:
    first = load.first_error, load.first_error_line, load.first_error_character, load.first_error_column
    return *first, load.errors_seen, load.error_limit
