"""Roles and users. They are stored and shown: any session may do anything."""

from collections import Counter
from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import invalid
from snowpond.engine.base.types import BIGINT, TIMESTAMP_LTZ
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.dropping import Drop, droppable
from snowpond.engine.commands.objects.plain import creatable
from snowpond.engine.commands.objects.showing import Listing, showable, yes_or_no
from snowpond.engine.commands.session.sessions import SessionChange
from snowpond.engine.features.ddl.account.settings import Defaults, changed_settings, shown_settings
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import CatalogObject, Level, ParameterValue, Role, User
from snowpond.engine.model.results import Result, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import bootstrap
from snowpond.engine.runtime.dispatch import ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader

_USER_SETTINGS: Defaults = {
    **dict.fromkeys(("LOGIN_NAME", "DISPLAY_NAME", "FIRST_NAME", "MIDDLE_NAME", "LAST_NAME", "EMAIL", "TYPE"), ""),
    **dict.fromkeys(("DEFAULT_WAREHOUSE", "DEFAULT_NAMESPACE", "DEFAULT_ROLE"), ""),
    **dict.fromkeys(("MUST_CHANGE_PASSWORD", "DISABLED"), False),
    **dict.fromkeys(("DAYS_TO_EXPIRY", "MINS_TO_UNLOCK", "MINS_TO_BYPASS_MFA"), 0),
}
_CREDENTIALS = ("PASSWORD", "RSA_PUBLIC_KEY", "RSA_PUBLIC_KEY_2")
_SECONDARY = "DEFAULT_SECONDARY_ROLES"


class DatabaseRole(CatalogObject, frozen=True, kw_only=True):
    KIND = "DATABASE ROLE"
    LEVEL = Level.DATABASE


@dataclass(frozen=True)
class UseSecondaryRoles(SessionChange):
    word: str | None
    names: list[Name]

    statement_kind = StatementKind(Verb.USE)

    def run(self, session: Session, binds: Binds) -> Result:
        named = tuple(bootstrap.mentioned(session, Role, name).name for name in self.names)
        session.use_principal(replace(session.principal, secondary_roles=None if self.word == "ALL" else named))
        return Result.status()


@statement("USE SECONDARY ROLES", "USE SECONDARY ROLE")
def parse_use_secondary_roles(reader: Reader) -> Statement:
    word = reader.accept("ALL", "NONE")
    return UseSecondaryRoles(word, [] if word else reader.listed(reader.name))


class DropRole(Drop):
    def check(self, session: Session, target: CatalogObject) -> None:
        if target.name in bootstrap.SYSTEM_ROLES:
            raise invalid(f"The system role {target.name} cannot be dropped")

    def run(self, session: Session, binds: Binds) -> Result:
        names = [role.name for name in self.names if (role := session.lookup.find(Role, name))]
        result = super().run(session, binds)
        for name in names:
            _hand_over(session, name, "ACCOUNTADMIN" if name == session.principal.role else session.principal.role)
        return result


class RenameRole(altering.Rename):
    def apply(self, session: Session, target: CatalogObject) -> None:
        if target.name in bootstrap.SYSTEM_ROLES:
            raise invalid(f"The system role {target.name} cannot be renamed")
        super().apply(session, target)
        _hand_over(session, target.name, self.name.last.text)


def _hand_over(session: Session, owner: str, heir: str) -> None:
    with session.catalog.lock:
        owned = (each for each in session.catalog.all(CatalogObject) if each.owner == owner)
        session.engine.store.save(*(session.catalog.put(replace(each, owner=heir)) for each in owned))


def configure_user(session: Session, target: User, options: Options, unset: set[str]) -> User:
    """Of a credential, only the fact that there is one is kept."""
    properties = changed_settings(target.properties, _USER_SETTINGS, options, unset)
    for name in _CREDENTIALS:
        if name in options or name in unset:
            properties[f"HAS_{name}"] = not options.take_null(name) and options.take(name) is not None
    if (roles := options.strings(_SECONDARY)) is not None:
        properties[_SECONDARY] = '["ALL"]' if roles else "[]"
    unset -= {*_CREDENTIALS, _SECONDARY}
    return replace(target, properties=properties)


class ChangeUser(altering.ChangeOptions[User]):
    take_own = staticmethod(configure_user)


def user_settings(session: Session, user: User) -> dict[str, object]:
    known: dict[str, ParameterValue] = {name: value for name, value in _USER_SETTINGS.items() if value is False}
    known |= {"LOGIN_NAME": user.name, "DISPLAY_NAME": user.name, _SECONDARY: '["ALL"]'}
    return shown_settings({**known, "HAS_PASSWORD": False, "HAS_RSA_PUBLIC_KEY": False, **user.properties})


@dataclass(frozen=True)
class DescribeUser(ReadOnlyStatement):
    name: Name

    statement_kind = StatementKind(Verb.DESCRIBE)

    def run(self, session: Session, binds: Binds) -> Result:
        user = session.lookup.get(User, self.name)
        values = {"name": user.name, "comment": user.comment, **user_settings(session, user)}
        values["password"] = "********" if user.properties.get("HAS_PASSWORD") else None
        rows = [
            (
                name,
                str(values.get(name.lower()) or "null"),
                "false" if _USER_SETTINGS.get(name) is False else "null",
                "",
            )
            for name in ("NAME", "COMMENT", *_USER_SETTINGS, "PASSWORD", _SECONDARY)
        ]
        return Result.table(result_columns("property, value, default, description"), rows)


def _shown_role(session: Session, role: CatalogObject) -> dict[str, object]:
    catalog = session.catalog
    holders = Counter(type(catalog.live(CatalogObject, grant.grantee)) for grant in role.grants)
    held = Counter(
        type(other)
        for other in (*catalog.all(Role), *catalog.all(DatabaseRole))
        if any(grant.grantee == role.id for grant in other.grants)
    )
    return {
        **dict.fromkeys(("is_default", "is_inherited"), "N"),
        "is_current": yes_or_no(isinstance(role, Role) and role.name == session.principal.role),
        "assigned_to_users": holders[User],
        "granted_to_roles": holders[Role],
        "granted_roles": held[Role],
        "granted_to_database_roles": holders[DatabaseRole],
        "granted_database_roles": held[DatabaseRole],
    }


_COUNTS = "assigned_to_users granted_to_roles granted_roles granted_to_database_roles granted_database_roles"
_TYPES = {"created_on": TIMESTAMP_LTZ, **dict.fromkeys(_COUNTS.split(), BIGINT)}
_ROLE_COLUMNS = result_columns(
    "created_on, name, is_default, is_current, is_inherited, assigned_to_users, granted_to_roles, granted_roles, "
    "owner, comment",
    _TYPES,
)
_DATABASE_ROLE_COLUMNS = result_columns(
    "created_on, name, is_default, is_current, is_inherited, granted_to_roles, granted_to_database_roles, "
    "granted_database_roles, owner, comment, owner_role_type",
    _TYPES,
)
_USER_COLUMNS = result_columns(
    "name, created_on, login_name, display_name, first_name, last_name, email, mins_to_unlock, days_to_expiry, "
    "comment, disabled, must_change_password, snowflake_lock, default_warehouse, default_namespace, default_role, "
    "default_secondary_roles, ext_authn_duo, ext_authn_uid, mins_to_bypass_mfa, owner, last_success_login, "
    "expires_at_time, locked_until_time, has_password, has_rsa_public_key, type, has_mfa",
    _TYPES,
)

creatable(Role)
creatable(DatabaseRole)
creatable(User, configure_user)
altering.alterable(Role, RenameRole.parse, altering.tags, altering.ChangeOptions.parse)
altering.alterable(DatabaseRole, altering.rename, altering.tags, altering.ChangeOptions.parse)
altering.alterable(User, altering.rename, altering.tags, ChangeUser.parse)
droppable(Role, drop=DropRole)
droppable(DatabaseRole)
droppable(User)
showable("ROLES", Listing(Role, _ROLE_COLUMNS, _shown_role, _ROLE_COLUMNS[1:5]))
showable("DATABASE ROLES", Listing(DatabaseRole, _DATABASE_ROLE_COLUMNS, _shown_role))
showable("USERS", Listing(User, _USER_COLUMNS, user_settings, _USER_COLUMNS[:7]))
statement("DESCRIBE USER", "DESC USER")(lambda reader: DescribeUser(reader.name()))
