"""SHOW, DESCRIBE and GET_DDL of dynamic tables."""

from collections.abc import Mapping
from typing import Any

from snowpond.engine.base.types import BIGINT, BOOLEAN, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.ddl_text import ddl_of, quoted
from snowpond.engine.commands.objects.showing import Listing, showable
from snowpond.engine.features.dynamic_tables.state import refresh_states
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.features.metadata.facts import declared_type, row_count
from snowpond.engine.features.metadata.get_ddl import column_notes, with_clauses
from snowpond.engine.features.metadata.show_columns import parse_describe
from snowpond.engine.model.objects import Column
from snowpond.engine.model.results import result_columns
from snowpond.engine.runtime.dispatch import statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import spelled
from snowpond.scheduler.dynamic_tables.history import RefreshHistory

_TYPES = {
    **dict.fromkeys(("created_on", "last_suspended_on", "data_timestamp"), TIMESTAMP_LTZ),
    **dict.fromkeys(("rows", "bytes"), BIGINT),
    **dict.fromkeys(("is_clone", "is_replica", "is_iceberg"), BOOLEAN),
}


@ddl_of.register
def _ddl(table: DynamicTable, session: Session, name: str) -> str:
    typed = table.declared_types or [False] * len(table.visible_columns)
    notes = [column_notes(session, table, column) for column in table.visible_columns]
    columns = ",\n".join(map(_column_ddl, table.visible_columns, typed, notes))
    clauses = [
        f"target_lag = {quoted(table.lag)}" if table.lag else "scheduler = DISABLE",
        f"refresh_mode = {table.configured_mode} initialize = {table.initialize}",
        f"warehouse = {spelled(table.warehouse)}",
        table.initialization_warehouse and f"initialization_warehouse = {spelled(table.initialization_warehouse)}",
        table.cluster_by and f"cluster by {table.cluster_by.removeprefix('LINEAR')}",
        table.frozen_where and f"immutable where ({table.frozen_where})",
        with_clauses(session, table),
        table.comment and f"COMMENT={quoted(table.comment)}",
    ]
    kind = "transient dynamic table" if table.transient else "dynamic table"
    return f"create or replace {kind} {name}(\n{columns}\n) {' '.join(filter(None, clauses))}\n as\n{table.query};"


def _column_ddl(column: Column, is_typed: bool, notes: str) -> str:
    type_ = declared_type(column.type) if is_typed else ""
    return "\t" + " ".join(filter(None, (spelled(column.name), type_, notes)))


def _shown(session: Session, table: DynamicTable) -> Mapping[str, Any]:
    engine = session.engine
    status, latest = engine.service(RefreshHistory).up_to_date().status(table.id), refresh_states(engine).get(table.id)
    return {
        "cluster_by": table.cluster_by or "",
        "rows": row_count(session, table),
        "target_lag": table.lag,
        "scheduler": table.scheduler,
        "refresh_mode": table.refresh_mode,
        "refresh_mode_reason": table.refresh_mode_reason,
        "warehouse": table.warehouse,
        "text": table.text,
        "automatic_clustering": "ON" if table.cluster_by else "OFF",
        "scheduling_state": "SUSPENDED" if status.is_suspended else "RUNNING",
        "last_suspended_on": status.suspended_on,
        "is_clone": table.is_clone,
        "is_replica": False,
        "is_iceberg": False,
        "data_timestamp": latest.data_timestamp if latest else None,
        "immutable_where": table.frozen_where,
        "lifecycle_state": status.shown.lifecycle,
    }


showable(
    "DYNAMIC TABLES",
    Listing(
        DynamicTable,
        result_columns(
            "created_on, name, database_name, schema_name, cluster_by, rows, bytes, owner, target_lag, scheduler, "
            "refresh_mode, refresh_mode_reason, warehouse, comment, text, automatic_clustering, scheduling_state, "
            "last_suspended_on, is_clone, is_replica, is_iceberg, data_timestamp, owner_role_type, immutable_where, "
            "execute_as_user, lifecycle_state",
            _TYPES,
        ),
        _shown,
    ),
)
statement("DESCRIBE DYNAMIC TABLE", "DESC DYNAMIC TABLE")(parse_describe)
