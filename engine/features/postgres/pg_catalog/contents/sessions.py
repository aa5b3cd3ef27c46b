"""Settings, cursors, prepared statements and connections."""

from snowpond.engine.features.postgres.connection import Connection
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, live
from snowpond.engine.features.postgres.pg_catalog.schema.names import folded
from snowpond.engine.features.postgres.pg_catalog.schema.types import all_types
from snowpond.engine.features.postgres.settings import SETTINGS, ClientSettings
from snowpond.engine.runtime.session import Session


@live("pg_settings")
def settings(session: Session) -> CatalogRows:
    for name, setting in sorted(SETTINGS.items()):
        value, context = ClientSettings.of(session).get(name), "user" if setting.check else "internal"
        yield {"name": setting.name, "setting": value, "context": context, "vartype": "string"}


@live("pg_cursors")
def cursors(session: Session) -> CatalogRows:
    for name, portal in Connection.of(session, "pg_cursors").portals.items():
        if name:
            traits = {"is_holdable": portal.is_held, "is_binary": any(portal.binary), "is_scrollable": False}
            yield {"name": name, "statement": portal.text, **traits}


@live("pg_prepared_statements")
def prepared_statements(session: Session) -> CatalogRows:
    spellings = {each.oid: each.spelling for each in all_types().values()}
    for name, prepared in Connection.of(session, "pg_prepared_statements").statements.items():
        if name:
            types = [spellings.get(slot.oid) for slot in prepared.slots]
            yield {"name": name, "statement": prepared.text, "parameter_types": types}


@live("pg_stat_activity")
def connections(session: Session) -> CatalogRows:
    for each in list(session.engine.sessions.values()):
        if client := each.attachments.get(Connection):
            yield {
                "pid": each.id,
                "datname": folded(each.namespace.database) if each.namespace.database else None,
                "usename": folded(each.principal.user),
                "application_name": client.settings.get("application_name"),
                "backend_type": "client backend",
            }
