"""The views of roles, users, privileges and tags, in INFORMATION_SCHEMA and ACCOUNT_USAGE."""

from collections.abc import Iterator

from snowpond.engine.commands.objects.catalog_views import typed_columns
from snowpond.engine.commands.objects.properties import Tag
from snowpond.engine.compiler.binder.relations import system_view
from snowpond.engine.features.access.show_grants import every_grant
from snowpond.engine.features.access.users import user_settings
from snowpond.engine.features.ddl.account.tags import allowed_values
from snowpond.engine.model.objects import CatalogObject, Role, Table, User, View
from snowpond.engine.model.results import Row
from snowpond.engine.runtime.session import Session

_USAGE = "SNOWFLAKE.ACCOUNT_USAGE"
_PRIVILEGE = "PRIVILEGE_TYPE IS_GRANTABLE"
_USER_SETTINGS = "LOGIN_NAME DISPLAY_NAME FIRST_NAME LAST_NAME EMAIL DISABLED DEFAULT_WAREHOUSE DEFAULT_ROLE TYPE"


def _place(session: Session, target: CatalogObject) -> tuple[str | None, ...]:
    """The database and schema that hold it, and its name."""
    return *(*session.catalog.path(target)[:-1], None, None)[:2], target.name


def _privileges(session: Session, database: str) -> Iterator[tuple[CatalogObject, Row]]:
    for each in every_grant(session):
        target, grant = each["target"], each["grant"]
        if not grant.future and session.catalog.path(target)[:1] == (database,) and session.lookup.can_reach(target):
            own = grant.privilege, "YES" if grant.grant_option else "NO", grant.created_on
            yield target, (grant.granted_by, each["grantee_name"], *_place(session, target), each["granted_on"], *own)


@system_view(
    "INFORMATION_SCHEMA.OBJECT_PRIVILEGES",
    typed_columns(
        f"GRANTOR:name GRANTEE:name OBJECT_CATALOG OBJECT_SCHEMA OBJECT_NAME OBJECT_TYPE {_PRIVILEGE} CREATED:time",
        names=True,
    ),
)
def object_privileges(session: Session, database: str) -> Iterator[Row]:
    return (row for _, row in _privileges(session, database))


@system_view(
    "INFORMATION_SCHEMA.TABLE_PRIVILEGES",
    typed_columns(
        f"GRANTOR:name GRANTEE:name TABLE_CATALOG TABLE_SCHEMA TABLE_NAME {_PRIVILEGE} WITH_HIERARCHY CREATED:time",
        names=True,
    ),
)
def table_privileges(session: Session, database: str) -> Iterator[Row]:
    rows = (row for target, row in _privileges(session, database) if isinstance(target, Table | View))
    return ((*row[:5], *row[6:8], "NO", row[8]) for row in rows)


@system_view("INFORMATION_SCHEMA.ENABLED_ROLES", typed_columns("ROLE_NAME ROLE_OWNER", names=True))
def enabled_roles(session: Session, database: str) -> Iterator[Row]:
    return ((role.name, role.owner) for role in session.catalog.all(Role) if role.id in session.rights.roles)


@system_view(
    "INFORMATION_SCHEMA.APPLICABLE_ROLES", typed_columns("GRANTEE:name ROLE_NAME ROLE_OWNER IS_GRANTABLE", names=True)
)
def applicable_roles(session: Session, database: str) -> Iterator[Row]:
    return (
        (each["grantee_name"], each["role"], each["target"].owner, "NO")
        for each in every_grant(session)
        if each["role"] and (session.rights.needs_no_grants or each["target"].id in session.rights.available_roles)
    )


@system_view(f"{_USAGE}.ROLES", typed_columns("ROLE_ID:number CREATED_ON:time DELETED_ON:time NAME COMMENT OWNER"))
def roles(session: Session, database: str) -> Iterator[Row]:
    return ((each.id, each.created_on, None, each.name, each.comment, each.owner) for each in session.catalog.all(Role))


@system_view(
    f"{_USAGE}.USERS", typed_columns(f"USER_ID:number NAME CREATED_ON:time DELETED_ON:time {_USER_SETTINGS} COMMENT")
)
def users(session: Session, database: str) -> Iterator[Row]:
    for user in session.catalog.all(User):
        settings = map(user_settings(user).get, _USER_SETTINGS.lower().split())
        yield user.id, user.name, user.created_on, None, *settings, user.comment


@system_view(
    f"{_USAGE}.GRANTS_TO_ROLES",
    typed_columns(
        "CREATED_ON:time PRIVILEGE GRANTED_ON TABLE_CATALOG TABLE_SCHEMA NAME GRANTED_TO GRANTEE_NAME "
        "GRANT_OPTION:boolean GRANTED_BY DELETED_ON:time"
    ),
)
def grants_to_roles(session: Session, database: str) -> Iterator[Row]:
    for each in every_grant(session):
        if each["granted_to"] != "USER" and not (grant := each["grant"]).future:
            on = each["granted_on"], *_place(session, each["target"])
            to = each["granted_to"], each["grantee_name"]
            yield grant.created_on, each["privilege"], *on, *to, grant.grant_option, grant.granted_by, None


@system_view(
    f"{_USAGE}.GRANTS_TO_USERS",
    typed_columns("CREATED_ON:time DELETED_ON:time ROLE GRANTED_TO GRANTEE_NAME GRANTED_BY"),
)
def grants_to_users(session: Session, database: str) -> Iterator[Row]:
    for each in every_grant(session):
        if each["granted_to"] == "USER" and each["role"]:
            yield each["created_on"], None, each["role"], "USER", each["grantee_name"], each["granted_by"]


@system_view(
    f"{_USAGE}.TAGS",
    typed_columns("TAG_ID:number TAG_DATABASE TAG_SCHEMA TAG_NAME TAG_OWNER TAG_COMMENT CREATED:time ALLOWED_VALUES"),
)
def tags(session: Session, database: str) -> Iterator[Row]:
    for tag in session.catalog.all(Tag):
        yield tag.id, *_place(session, tag), tag.owner, tag.comment, tag.created_on, allowed_values(tag)


@system_view(
    f"{_USAGE}.TAG_REFERENCES",
    typed_columns(
        "TAG_DATABASE TAG_SCHEMA TAG_NAME TAG_VALUE OBJECT_DATABASE OBJECT_SCHEMA OBJECT_NAME DOMAIN COLUMN_NAME"
    ),
)
def tag_references(session: Session, database: str) -> Iterator[Row]:
    for target in session.catalog.all(CatalogObject):
        is_tabular = isinstance(target, Table | View)
        carriers = [("TABLE" if is_tabular else target.KIND, None, target.tags)]
        carriers += [("COLUMN", column.name, column.tags) for column in getattr(target, "visible_columns", ())]
        for domain, column, values in carriers:
            for tag_id, value in values.items():
                if tag := session.catalog.live(Tag, tag_id):
                    yield *_place(session, tag), value, *_place(session, target), domain, column
