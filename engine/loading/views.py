"""What the Information Schema and ACCOUNT_USAGE say of stages, file formats and loads."""

from collections.abc import Iterator, Mapping
from datetime import timedelta
from typing import Any

from snowpond.engine.binder.relations import system_view
from snowpond.engine.binder.table_functions import computed_table_function
from snowpond.engine.catalog.catalog import Object
from snowpond.engine.catalog.objects import Table
from snowpond.engine.loading.copying.history import Load, loads_of
from snowpond.engine.loading.formats.named import FileFormat, shown_option
from snowpond.engine.loading.stages.stage import Stage
from snowpond.engine.results import Row, headings
from snowpond.engine.sessions.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.types import BIGINT, TEXT, TIMESTAMP_LTZ

TIMES = dict.fromkeys(("CREATED", "LAST_ALTERED", "LAST_LOAD_TIME", "PIPE_RECEIVED_TIME"), TIMESTAMP_LTZ)
_TYPES = TIMES | dict.fromkeys(
    (
        *("ROW_COUNT", "ROW_PARSED", "FILE_SIZE", "FIRST_ERROR_LINE_NUMBER", "FIRST_ERROR_CHARACTER_POS"),
        *("FIRST_ERROR_CHARACTER_POSITION", "ERROR_COUNT", "ERROR_LIMIT", "SKIP_HEADER"),
    ),
    BIGINT,
)
_COPY_HISTORY = headings(
    "FILE_NAME, STAGE_LOCATION, LAST_LOAD_TIME, ROW_COUNT, ROW_PARSED, FILE_SIZE, FIRST_ERROR_MESSAGE, "
    "FIRST_ERROR_LINE_NUMBER, FIRST_ERROR_CHARACTER_POS, FIRST_ERROR_COLUMN_NAME, ERROR_COUNT, ERROR_LIMIT, STATUS, "
    "TABLE_CATALOG_NAME, TABLE_SCHEMA_NAME, TABLE_NAME, PIPE_CATALOG_NAME, PIPE_SCHEMA_NAME, PIPE_NAME, "
    "PIPE_RECEIVED_TIME",
    _TYPES,
)
_LOAD_HISTORY = headings(
    "SCHEMA_NAME, FILE_NAME, TABLE_NAME, LAST_LOAD_TIME, STATUS, ROW_COUNT, ROW_PARSED, FIRST_ERROR_MESSAGE, "
    "FIRST_ERROR_LINE_NUMBER, FIRST_ERROR_CHARACTER_POSITION, FIRST_ERROR_COL_NAME, ERROR_COUNT, ERROR_LIMIT",
    _TYPES,
)
_STAGES = headings(
    "STAGE_CATALOG, STAGE_SCHEMA, STAGE_NAME, STAGE_URL, STAGE_TYPE, STAGE_OWNER, COMMENT, CREATED, LAST_ALTERED", TIMES
)
_SHOWN_OPTIONS = (
    *("RECORD_DELIMITER", "FIELD_DELIMITER", "SKIP_HEADER", "DATE_FORMAT", "TIME_FORMAT", "TIMESTAMP_FORMAT"),
    *("BINARY_FORMAT", "ESCAPE", "ESCAPE_UNENCLOSED_FIELD", "TRIM_SPACE", "FIELD_OPTIONALLY_ENCLOSED_BY", "NULL_IF"),
    *("COMPRESSION", "ERROR_ON_COLUMN_COUNT_MISMATCH"),
)
_FILE_FORMATS = headings(
    "FILE_FORMAT_CATALOG, FILE_FORMAT_SCHEMA, FILE_FORMAT_NAME, FILE_FORMAT_OWNER, FILE_FORMAT_TYPE, "
    f"{', '.join(_SHOWN_OPTIONS)}, CREATED, LAST_ALTERED, COMMENT",
    _TYPES,
)
_SHOWN_FOR = timedelta(days=14)


def in_database(session: Session, kind: type[Object], database: str | None) -> list[Object]:
    """The objects of a kind that the session sees, in one database or in all."""
    catalog = session.catalog
    visible = (each for each in catalog.all(kind) if each.session_id in (None, session.id))
    return sorted((each for each in visible if database in (None, catalog.path(each)[0])), key=catalog.path)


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
        if start <= load.time <= end and (pipe is None or load.pipe[-len(pipe) :] == pipe):
            yield _copy_row(session, table, load)


@system_view("SNOWFLAKE.ACCOUNT_USAGE.COPY_HISTORY", _COPY_HISTORY)
def account_copy_history(session: Session, database: str) -> Iterator[Row]:
    return (_copy_row(session, t, load) for t in in_database(session, Table, None) for load in loads_of(session, t))


@system_view("INFORMATION_SCHEMA.LOAD_HISTORY", _LOAD_HISTORY)
def load_history(session: Session, database: str) -> Iterator[Row]:
    for table in in_database(session, Table, database):
        for load in loads_of(session, table):
            if not load.pipe and load.time >= session.running.started - _SHOWN_FOR:
                yield (
                    *(session.catalog.path(table)[1], load.label, table.name, load.time, load.status),
                    *(load.rows_loaded, load.rows_parsed, *_errors(load)),
                )


@system_view("INFORMATION_SCHEMA.STAGES", _STAGES)
def stages(session: Session, database: str) -> Iterator[Row]:
    for each in in_database(session, Stage, database):
        type_ = "External Named" if each.url else "Internal Named"
        yield (
            *session.catalog.path(each),
            each.url,
            type_,
            each.owner,
            each.comment,
            each.created_on,
            each.altered_on or each.created_on,
        )


@system_view("INFORMATION_SCHEMA.FILE_FORMATS", _FILE_FORMATS)
def file_formats(session: Session, database: str) -> Iterator[Row]:
    for each in in_database(session, FileFormat, database):
        options = each.format.options
        shown = [shown_option(key, options[key]) if key in options else None for key in _SHOWN_OPTIONS]
        yield (
            *session.catalog.path(each),
            each.owner,
            each.format.type,
            *shown,
            each.created_on,
            each.altered_on or each.created_on,
            each.comment,
        )


def _copy_row(session: Session, table: Table, load: Load) -> Row:
    return (
        *(load.name, load.label.removesuffix(load.name), load.time, load.rows_loaded, load.rows_parsed, load.size),
        *(*_errors(load), load.status.replace("_", " ").capitalize(), *session.catalog.path(table)),
        *(*(load.pipe or [None] * 3), load.received_on),
    )


def _errors(load: Load) -> Row:
    first = load.first_error, load.first_error_line, load.first_error_character, load.first_error_column
    return *first, load.errors_seen, load.error_limit
