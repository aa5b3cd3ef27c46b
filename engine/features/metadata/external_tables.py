"""External tables in SHOW, GET_DDL and INFORMATION_SCHEMA."""

from collections.abc import Mapping
from typing import Any

from snowpond.engine.base.types import BIGINT, TEXT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects.catalog_views import Values, catalog_view
from snowpond.engine.commands.objects.ddl_text import ddl_of, option_lines
from snowpond.engine.commands.objects.showing import TERSE, Listing, showable
from snowpond.engine.compiler.binder.table_functions import computed_table_function
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.loading.external_tables.columns import partition_columns
from snowpond.engine.features.loading.external_tables.registry import registered_files
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.features.loading.formats.named import FileFormat
from snowpond.engine.features.loading.formats.options import defaults
from snowpond.engine.features.loading.stages.paths import CLOUDS
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.features.metadata.get_ddl import table_body
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.versions import time_of
from snowpond.engine.syntax.names import Name, spelled

_SHOWN = result_columns(
    "created_on, name, database_name, schema_name, invalid, invalid_reason, owner, comment, stage, location, "
    "file_format_name, file_format_type, cloud, region, notification_channel, last_refreshed_on, table_format, "
    "last_refresh_details, owner_role_type",
    dict.fromkeys(("created_on", "last_refreshed_on"), TIMESTAMP_LTZ),
)
_FILES = result_columns(
    "FILE_NAME, REGISTERED_ON, FILE_SIZE, LAST_MODIFIED",
    {"REGISTERED_ON": TIMESTAMP_LTZ, "FILE_SIZE": BIGINT, "LAST_MODIFIED": TIMESTAMP_LTZ},
)


def _shown(session: Session, table: ExternalTable) -> dict[str, object]:
    catalog = session.catalog
    stage, reason = catalog.live(Stage, table.stage), table.why_invalid(catalog)
    named = catalog.live(FileFormat, table.format_id) if table.format_id else None
    url = stage and stage.url
    return {
        "kind": "EXTERNAL_TABLE",
        "invalid": str(bool(reason)).lower(),
        "invalid_reason": reason and reason.capitalize(),
        "stage": stage and f"@{catalog.qualified(stage)}",
        "location": url and f"{url.rstrip('/')}/{table.path}",
        "file_format_name": named and named.name,
        "file_format_type": table.current_format(catalog).type,
        "cloud": url and CLOUDS.get(url.partition(":")[0]),
        "last_refreshed_on": max(table.created_on, time_of(session.engine.store.head(table.registry(catalog).id))),
        "table_format": "UNSPECIFIED",
    }


@catalog_view(
    "EXTERNAL_TABLES",
    [ExternalTable],
    "TABLE",
    "TABLE_CATALOG TABLE_SCHEMA TABLE_NAME TABLE_OWNER CREATED:time LAST_ALTERED:time COMMENT LOCATION "
    "FILE_FORMAT_NAME FILE_FORMAT_TYPE",
)
def external_tables_view(session: Session, table: ExternalTable) -> list[Values]:
    shown = _shown(session, table)
    return [{key.upper(): shown[key] for key in ("location", "file_format_name", "file_format_type")}]


@ddl_of.register
def _ddl(table: ExternalTable, session: Session, name: str) -> str:
    catalog = session.catalog
    stage, named = catalog.get(table.stage), catalog.get(table.format_id) if table.format_id else None
    if stage is None or table.why_invalid(catalog):
        return f"-- The external table {name} is invalid: {table.why_invalid(catalog)}."
    usual = defaults(table.format.type).options | {"TYPE": None}
    inline = {key: value for key, value in table.format.options.items() if value != usual[key]}
    options = {
        "LOCATION": f"@{catalog.qualified(stage)}/{table.path}",
        "PARTITION_TYPE": "USER_SPECIFIED" if table.has_manual_partitions else None,
        "AUTO_REFRESH": table.auto_refresh,
        "PATTERN": table.pattern,
        "FILE_FORMAT": {"FORMAT_NAME": catalog.qualified(named)} if named else inline,
    }
    clauses = option_lines({key: value for key, value in options.items() if value is not None})
    if table.partition_by:
        clauses = f"\n\tpartition by ({', '.join(spelled(c.name) for c in partition_columns(table))}){clauses}"
    return f"create or replace external table {name} {table_body(session, table, table.columns[1:], clauses)}"


@computed_table_function("INFORMATION_SCHEMA.EXTERNAL_TABLE_FILES", _FILES, required=1, TABLE_NAME=TEXT)
def external_table_files(session: Session, arguments: Mapping[str, Any]) -> list[Row]:
    table = session.lookup.get(ExternalTable, Name.parse(arguments["TABLE_NAME"] or ""))
    session.require(table, Privilege.OWNERSHIP)
    key, files = table.location(session.engine).key, registered_files(Context(session), table).values()
    return [(key(file.name), file.registered_on, file.size, file.modified_on) for file in files]


showable("EXTERNAL TABLES", Listing(ExternalTable, _SHOWN, _shown, TERSE))
