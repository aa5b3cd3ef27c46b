"""QUERY_HISTORY: the table functions, and the view in ACCOUNT_USAGE."""

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta
from functools import partial
from typing import Any

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BOOLEAN, TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.catalog_views import typed_columns
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function, result_limit
from snowpond.engine.features.ddl.account.warehouses import SIZES
from snowpond.engine.model.objects import User, Warehouse
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row
from snowpond.engine.model.statement_kinds import query_type
from snowpond.engine.runtime.history import QueryRecord
from snowpond.engine.runtime.rights import Rights
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

_REACH = timedelta(days=7)
_COLUMNS = typed_columns(
    "QUERY_ID QUERY_TEXT DATABASE_NAME SCHEMA_NAME QUERY_TYPE SESSION_ID:number USER_NAME ROLE_NAME WAREHOUSE_NAME "
    "WAREHOUSE_SIZE QUERY_TAG EXECUTION_STATUS ERROR_CODE ERROR_MESSAGE START_TIME:time END_TIME:time "
    "TOTAL_ELAPSED_TIME:number ROWS_PRODUCED:number"
)
_PARAMETERS = {
    "END_TIME_RANGE_START": TIMESTAMP_LTZ,
    "END_TIME_RANGE_END": TIMESTAMP_LTZ,
    "RESULT_LIMIT": BIGINT,
    "INCLUDE_CLIENT_GENERATED_STATEMENT": BOOLEAN,
}


def _row(record: QueryRecord, failed: str) -> Row:
    type_ = query_type(record.command)
    context = record.database, record.schema, type_, record.session_id, record.user, record.role, record.warehouse
    outcome = failed if record.error_message else "SUCCESS", record.error_code, record.error_message
    times = record.started, record.ended, round(record.elapsed_ms)
    return (
        record.id,
        record.text,
        *context,
        SIZES.get(record.warehouse_size or ""),
        record.tag,
        *outcome,
        *times,
        record.rows,
    )


def _history(
    includes: Callable[[Session, Mapping[str, Any], QueryRecord], bool], session: Session, given: Mapping[str, Any]
) -> list[Row]:
    now, rights = session.running.started, session.rights
    start, end = given.get("END_TIME_RANGE_START") or now - _REACH, given.get("END_TIME_RANGE_END")
    if min(start, end or start) < now - _REACH:
        raise invalid("Cannot retrieve data from more than 7 days ago", Condition.INVALID_ARGUMENT)
    limit = result_limit({key: value for key, value in given.items() if value is not None})
    records = [
        record
        for record in reversed(session.engine.queries.all())
        if start <= record.ended <= (end or record.ended)
        and includes(session, given, record)
        and _can_see(rights, record)
    ]
    return [_row(record, "FAILED_WITH_ERROR") for record in records[:limit]]


def _can_see(rights: Rights, record: QueryRecord) -> bool:
    """One's own statements, and those of the users and warehouses that one monitors."""
    if record.belongs_to(rights) or rights.allows(rights.catalog.account, Privilege.MONITOR):
        return True
    watched = rights.graph.named(User, record.user), rights.graph.named(Warehouse, record.warehouse or "")
    return any(rights.allows(each, Privilege.MONITOR, Privilege.OPERATE) for each in watched if each)


def _any(session: Session, given: Mapping[str, Any], record: QueryRecord) -> bool:
    return True


def _by_session(session: Session, given: Mapping[str, Any], record: QueryRecord) -> bool:
    return record.session_id == (given.get("SESSION_ID") or session.id)


def _by_user(session: Session, given: Mapping[str, Any], record: QueryRecord) -> bool:
    return record.user == _name(given.get("USER_NAME"), session.principal.user)


def _by_warehouse(session: Session, given: Mapping[str, Any], record: QueryRecord) -> bool:
    return record.warehouse == _name(given.get("WAREHOUSE_NAME"), session.warehouse)


def _name(written: str | None, current: str | None) -> str | None:
    return current if written in (None, current) else Name.parse(written or "").last.text


@system_view("SNOWFLAKE.ACCOUNT_USAGE.QUERY_HISTORY", _COLUMNS)
def all_queries(session: Session, database: str) -> Iterator[Row]:
    return (_row(record, "FAIL") for record in session.engine.queries.all())


for _suffix, _includes, _own in (
    ("", _any, {}),
    ("_BY_SESSION", _by_session, {"SESSION_ID": BIGINT}),
    ("_BY_USER", _by_user, {"USER_NAME": TEXT}),
    ("_BY_WAREHOUSE", _by_warehouse, {"WAREHOUSE_NAME": TEXT}),
):
    _name_of_function = f"INFORMATION_SCHEMA.QUERY_HISTORY{_suffix}"
    computed_table_function(_name_of_function, _COLUMNS, required=0, **_own, **_PARAMETERS)(
        partial(_history, _includes)
    )
