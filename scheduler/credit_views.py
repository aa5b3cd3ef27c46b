"""The estimates of `metering.py`, as views of ACCOUNT_USAGE and as functions of INFORMATION_SCHEMA."""

from collections.abc import Iterator, Mapping
from datetime import datetime, time, timedelta
from decimal import Decimal
from functools import partial
from typing import Any
from zoneinfo import ZoneInfo

from snowpond.engine.base.types import BIGINT, TEXT, TIMESTAMP_LTZ, number
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.scheduler.metering import HOUR, Meter

_CREDITS = number(38, 9)
_TYPES = {
    **dict.fromkeys(("START_TIME", "END_TIME"), TIMESTAMP_LTZ),
    **dict.fromkeys(("WAREHOUSE_ID", "TASK_ID", "ALERT_ID"), BIGINT),
    **dict.fromkeys(("CREDITS_USED", "CREDITS_USED_COMPUTE"), _CREDITS),
}
_RANGE = {"DATE_RANGE_START": TIMESTAMP_LTZ, "DATE_RANGE_END": TIMESTAMP_LTZ}


@system_view(
    "SNOWFLAKE.ACCOUNT_USAGE.WAREHOUSE_METERING_HISTORY",
    result_columns("START_TIME, END_TIME, WAREHOUSE_ID, WAREHOUSE_NAME, CREDITS_USED, CREDITS_USED_COMPUTE", _TYPES),
)
def warehouse_metering_view(session: Session, database: str) -> Iterator[Row]:
    for (hour, warehouse_id, name), credits in session.engine.service(Meter).warehouse_hours():
        yield hour, hour + HOUR, warehouse_id, name, _rounded(credits), _rounded(credits)


@computed_table_function(
    "INFORMATION_SCHEMA.WAREHOUSE_METERING_HISTORY",
    result_columns("START_TIME, END_TIME, WAREHOUSE_NAME, CREDITS_USED, CREDITS_USED_COMPUTE", _TYPES),
    required=1,
    **_RANGE,
    WAREHOUSE_NAME=TEXT,
)
def warehouse_metering_history(session: Session, arguments: Mapping[str, Any]) -> list[Row]:
    start, end = _range(session, arguments)
    if end == arguments.get("DATE_RANGE_END") == _midnight(session, end):  # a date stands for its whole day
        end += timedelta(days=1)
    rows = [
        (hour, hour + HOUR, name, _rounded(credits), _rounded(credits))
        for (hour, _, name), credits in session.engine.service(Meter).warehouse_hours()
        if start - HOUR < hour < end and _is_named(arguments.get("WAREHOUSE_NAME"), (name,))
    ]
    return sorted(rows, key=lambda row: row[2]) if _may_monitor(session) else []


def _serverless_view(kind: str, session: Session, database: str) -> Iterator[Row]:
    for each in session.engine.service(Meter).serverless_hours.values():
        if each.kind == kind:
            yield each.start, each.start + HOUR, _rounded(each.credits), each.task_id, *reversed(each.path)


def _serverless_history(kind: str, session: Session, arguments: Mapping[str, Any]) -> Iterator[Row]:
    start, end = _range(session, arguments)
    for each in session.engine.service(Meter).serverless_hours.values() if _may_monitor(session) else ():
        if (
            each.kind == kind
            and start - HOUR < each.start < end
            and _is_named(arguments.get(f"{kind}_NAME"), each.path)
        ):
            yield each.start, each.start + HOUR, each.path[-1], _rounded(each.credits)


for _kind in ("TASK", "ALERT"):
    _name = f"SERVERLESS_{_kind}_HISTORY"
    _in_view = f"START_TIME, END_TIME, CREDITS_USED, {_kind}_ID, {_kind}_NAME, SCHEMA_NAME, DATABASE_NAME"
    system_view(f"SNOWFLAKE.ACCOUNT_USAGE.{_name}", result_columns(_in_view, _TYPES))(partial(_serverless_view, _kind))
    computed_table_function(
        f"INFORMATION_SCHEMA.{_name}",
        result_columns(f"START_TIME, END_TIME, {_kind}_NAME, CREDITS_USED", _TYPES),
        required=0,
        **_RANGE,
        **{f"{_kind}_NAME": TEXT},
    )(partial(_serverless_history, _kind))


def _range(session: Session, arguments: Mapping[str, Any]) -> tuple[datetime, datetime]:
    """By default it ends with the current hour, and starts ten minutes before the end that was given, or today."""
    now, end = session.running.started, arguments.get("DATE_RANGE_END")
    start = arguments.get("DATE_RANGE_START") or (end or _midnight(session, now)) - timedelta(minutes=10)
    return start, end if end and end != now else now + HOUR


def _midnight(session: Session, instant: datetime) -> datetime:
    zone = ZoneInfo(session.parameters["TIMEZONE"])
    return datetime.combine(instant.astimezone(zone), time(), zone)


def _is_named(written: str | None, path: tuple[str, ...]) -> bool:
    parts = tuple(part.text for part in Name.parse(written).parts) if written else path
    return path[-len(parts) :] == parts


def _may_monitor(session: Session) -> bool:
    return session.rights.allows(session.catalog.account, "MONITOR USAGE")


def _rounded(credits: float) -> Decimal:
    return round(Decimal(credits), _CREDITS.scale)
