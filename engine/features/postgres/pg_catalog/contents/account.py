"""Databases, schemas, roles and users."""

from typing import Any

from snowpond.engine.features.postgres.pg_catalog.contents.built_in import DEFAULT_TABLESPACE, UTF8
from snowpond.engine.features.postgres.pg_catalog.contents.registry import CatalogRows, ObjectEntry, for_each
from snowpond.engine.features.postgres.pg_catalog.schema.names import quoted
from snowpond.engine.features.postgres.pg_catalog.schema.relations import all_relations
from snowpond.engine.model.identity import ACCOUNTADMIN
from snowpond.engine.model.objects import CatalogObject, Database, Role, Schema, User


@for_each("pg_database", Database)
def databases(database: ObjectEntry[Database]) -> CatalogRows:
    yield {
        "oid": database.oid,
        "datname": database.name,
        "datdba": database.owner_oid,
        "encoding": UTF8,
        "datlocprovider": "c",
        "datallowconn": True,
        "datconnlimit": -1,
        "dattablespace": DEFAULT_TABLESPACE,
        "datcollate": "C",
        "datctype": "C",
    }


@for_each("pg_namespace", Schema)
def namespaces(schema: ObjectEntry[Schema]) -> CatalogRows:
    yield {"oid": schema.oid, "nspname": schema.name, "nspowner": schema.owner_oid, "_label": quoted(schema.name)}


@for_each("pg_roles", Role, User)
def roles(principal: ObjectEntry[Role | User]) -> CatalogRows:
    yield {
        **dict.fromkeys(("rolsuper", "rolcreaterole", "rolcreatedb"), _is_superuser(principal.target)),
        "rolinherit": True,
        **dict.fromkeys(("rolreplication", "rolbypassrls"), False),
        "oid": _principal_oid(principal),
        "rolname": principal.name,
        "rolcanlogin": isinstance(principal.target, User),
        "rolconnlimit": -1,
        "rolpassword": "********",
    }


@for_each("pg_user", User)
def users(user: ObjectEntry[User]) -> CatalogRows:
    rights = {
        **dict.fromkeys(("usecreatedb", "usesuper"), _is_superuser(user.target)),
        "userepl": False,
        "usebypassrls": False,
    }
    yield {**rights, "usename": user.name, "usesysid": user.oid, "passwd": "********"}


@for_each("pg_auth_members", Role)
def memberships(role: ObjectEntry[Role]) -> CatalogRows:
    for grant in role.target.grants:
        if member := role.other(CatalogObject, grant.grantee):
            grantor = role.oids.role(grant.granted_by)
            yield {"roleid": _principal_oid(role), "member": _principal_oid(member), "grantor": grantor}


@for_each("pg_shdescription", Database, Role, User)
def shared_comments(entry: ObjectEntry[Database | Role | User]) -> CatalogRows:
    if entry.target.comment:
        catalog = all_relations()["pg_database" if isinstance(entry.target, Database) else "pg_roles"]
        yield {"objoid": _principal_oid(entry), "classoid": catalog.oid, "description": entry.target.comment}


def _is_superuser(principal: Role | User) -> bool:
    return principal.implicit or principal.name == ACCOUNTADMIN


def _principal_oid(entry: ObjectEntry[Any]) -> int:
    """Objects know their owner by name, so a role's OID goes by that."""
    return entry.oids.role(entry.target.name) if isinstance(entry.target, Role) else entry.oid
