"""The objects that exist without being created."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.leniency import Leniency
from snowpond.engine.catalog.catalog import Object
from snowpond.engine.model.identity import ACCOUNTADMIN
from snowpond.engine.model.objects import ACCOUNT_ID, Account, CatalogObject, Database, Grant, Role, Schema, Warehouse
from snowpond.engine.syntax.names import Ident, Name, spelled

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

DATABASE = "SNOWPOND"
SAMPLE_DATABASE = "SNOWFLAKE_SAMPLE_DATA"
SAMPLE_MAKERS: list[Callable[[Session], None]] = []
"""`features.loading.samples` adds the one that creates it."""
SYSTEM_ROLES = ("ACCOUNTADMIN", "ORGADMIN", "PUBLIC", "SECURITYADMIN", "SYSADMIN", "USERADMIN")
_SENIOR_ROLES = {"SYSADMIN": "ACCOUNTADMIN", "SECURITYADMIN": "ACCOUNTADMIN", "USERADMIN": "SECURITYADMIN"}


def create_first_objects(engine: Engine) -> bool:
    """Give a new store its first objects. Says whether it was new."""
    if engine.catalog.get(ACCOUNT_ID):
        return False
    now = engine.clock.now()
    objects: list[CatalogObject] = [Account(id=ACCOUNT_ID, parent=-1, name="SNOWPOND", created_on=now)]
    objects += _plain(engine, Database, Ident(DATABASE), now) + _plain(engine, Warehouse, Ident("COMPUTE_WH"), now)
    for role in SYSTEM_ROLES:
        objects += _plain(engine, Role, Ident(role), now)
    ids = {each.name: each.id for each in objects if isinstance(each, Role)}
    for index, each in enumerate(objects):
        if senior := _SENIOR_ROLES.get(each.name):
            held = Grant(privilege="USAGE", grantee=ids[senior], granted_by="", created_on=now)
            objects[index] = replace(each, grants=(held,))
    engine.store.save(*map(engine.catalog.put, objects))
    return True


def ensure(session: Session, kind: type[Object], name: Ident) -> Object:
    """The account's object of this name, which is created if it is missing. One that is hidden is an error."""
    engine, full_name = session.engine, Name((name,))
    if found := session.lookup.find(kind, full_name):
        return found
    with engine.catalog.lock:
        if not replace(session.lookup, rights=None).find(kind, full_name):
            new, *held = _plain(engine, kind, name, engine.clock.now())
            if isinstance(new, Role):
                new = replace(new, implicit=True)
            elif isinstance(new, Warehouse):
                new = replace(new, owner=session.principal.role)
            engine.store.save(*map(engine.catalog.put, (new, *held)))
        return session.lookup.get(kind, full_name)


def create_samples(session: Session) -> None:
    """Create the sample database, unless there is one of that name."""
    engine = session.engine
    engine.features.load()
    with engine.catalog.lock:
        if not engine.catalog.named(ACCOUNT_ID, Database.NAMESPACE, SAMPLE_DATABASE):
            for make in SAMPLE_MAKERS:
                make(session)


def mentioned(session: Session, kind: type[Object], name: Name) -> Object:
    """A warehouse or role that a statement names. Outside `--strict`, one that is missing is created."""
    if found := session.lookup.find(kind, name):
        return found
    if not session.lookup.missing_grant(kind, name):
        session.allow(Leniency.MISSING_OBJECT, kind=kind.KIND.lower(), name=name)
    return ensure(session, kind, name.last)


def usable_role(session: Session, name: Name) -> Role:
    """The role that USE ROLE or USE SECONDARY ROLES names, if the user may use it."""
    rights, user = session.rights, session.principal.user
    is_created = rights.may_use_any_role or session.engine.settings.strict  # which then refuses it by that name
    role = session.lookup.find(Role, name)
    if role is None and is_created:
        return mentioned(session, Role, name)
    if role is None or not rights.may_use(role):
        raise SqlError(
            f"Requested role '{name}' is not assigned to the executing user. Specify another role to activate.",
            Condition.ROLE_NOT_GRANTED,
            hint=f"GRANT ROLE {name} TO USER {spelled(user)}" if role else None,
        )
    if role.name != ACCOUNTADMIN and role.id not in rights.available_roles:
        session.allow(Leniency.UNGRANTED_ROLE, role=role.name, user=user)
    return role


def public_schema(engine: Engine, database: Database) -> Schema:
    return Schema(
        id=engine.catalog.new_id(),
        parent=database.id,
        name="PUBLIC",
        created_on=database.created_on,
        owner=database.owner,
        transient=database.transient,
    )


def _plain(engine: Engine, kind: type[CatalogObject], name: Ident, now: datetime) -> list[CatalogObject]:
    made = kind(id=engine.catalog.new_id(), parent=ACCOUNT_ID, name=name.text, quoted=name.quoted, created_on=now)
    return [made, public_schema(engine, made)] if isinstance(made, Database) else [made]
