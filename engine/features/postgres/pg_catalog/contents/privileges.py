"""What `has_table_privilege` and its kin answer from."""

from collections.abc import Iterator, Mapping

import msgspec

from snowpond.engine.features.postgres.pg_catalog.contents.registry import PartOids, oid_of
from snowpond.engine.features.postgres.pg_catalog.schema.names import shown
from snowpond.engine.model.objects import CatalogObject, Database, Relation, Role, Schema
from snowpond.engine.runtime.rights import Rights

_SNOWFLAKES: Mapping[type[CatalogObject], Mapping[str, str]] = {
    Relation: {name: name for name in ("SELECT", "INSERT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES")},
    Schema: {"USAGE": "USAGE", "CREATE": "CREATE TABLE"},
    Database: {"CONNECT": "USAGE", "CREATE": "CREATE SCHEMA"},
}
"""By kind: each of PostgreSQL's privileges, and the one of Snowflake's that stands for it."""


def lacking_privileges(rights: Rights, oids: PartOids) -> str | None:
    """JSON: by OID, and for a database or role by name too, the privileges that are not held. None if all are."""
    return None if rights.needs_no_grants else msgspec.json.encode(dict(_lacking(rights, oids))).decode()


def _lacking(rights: Rights, oids: PartOids) -> Iterator[tuple[str, list[str]]]:
    for kind, privileges in _SNOWFLAKES.items():
        for target in rights.catalog.all(kind):
            lacking = [name for name, privilege in privileges.items() if not rights.allows(target, privilege)]
            yield str(oid_of(target)), lacking
            if kind is Database:
                yield f"database {shown(target)}", lacking
                yield f"database {oid_of(target)}", lacking
    for role in rights.catalog.all(Role):
        for key in () if role.id in rights.roles else (shown(role), oids.role(role.name)):
            yield f"role {key}", ["USAGE", "MEMBER", "SET"]
