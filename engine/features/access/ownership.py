"""GRANT OWNERSHIP, and what becomes of the objects of a role that is renamed or dropped."""

from dataclasses import dataclass
from functools import singledispatch

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.catalog.roles import AnyRole
from snowpond.engine.commands.objects.references import Reference
from snowpond.engine.features.access.securables import (
    Securables,
    check_grantee,
    managing_schema,
    require_control,
    resolved,
    save_grants,
)
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Account, CatalogObject, DatabaseRole, Role
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import bootstrap
from snowpond.engine.runtime.dispatch import Checks, DdlStatement
from snowpond.engine.runtime.rights import insufficient_privileges
from snowpond.engine.runtime.session import Session

COPY_GRANTS, REVOKE_GRANTS = "COPY CURRENT GRANTS", "REVOKE CURRENT GRANTS"


@singledispatch
def prepare_transfer(target: CatalogObject, session: Session) -> CatalogObject:
    """The object as it goes to a new owner. A kind registers here to change it, or to refuse."""
    if isinstance(target, Account) or (isinstance(target, Role) and target.name in bootstrap.SYSTEM_ROLES):
        raise invalid(f"The {target.KIND.lower()} {target.name} cannot be given an owner", Condition.INVALID_GRANT)
    return target


@dataclass(frozen=True)
class GrantOwnership(DdlStatement):
    CHECKS = Checks.ITSELF

    on: Securables
    grantee: Reference
    current_grants: str | None

    statement_kind = StatementKind(Verb.GRANT)

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            owner = resolved(session, self.grantee)
            if not isinstance(owner, Role | DatabaseRole):
                raise invalid("OWNERSHIP cannot be granted to a user", Condition.INVALID_GRANT)
            changed = {each.id: self._transferred(session, each, owner) for each in self.on.objects(session)}
            save_grants(session, changed)
        return self.on.answer(len(changed))

    def _transferred(self, session: Session, target: CatalogObject, owner: AnyRole) -> CatalogObject:
        catalog, rights = session.catalog, session.rights
        require_control(session, target)
        check_grantee(catalog, target, owner)
        if self.current_grants == COPY_GRANTS and owner.id not in rights.roles:
            session.require(catalog.account, Privilege.MANAGE_GRANTS, insufficient_privileges(target))
        schema = managing_schema(catalog, target, None)
        if schema and not rights.needs_no_grants and owner.id not in rights.of_owner(schema).roles:
            message = "In a managed access schema, ownership can go only to a role below the schema's owner."
            raise SqlError(message, Condition.ACCESS_DENIED, hint=f"GRANT {owner.KIND} {owner.name} TO {schema.owner}")
        if rights.graph.owner(target) != owner:
            target = prepare_transfer(target, session)
            self._check_no_grants(session, target)
        kept = [grant for grant in target.grants if grant.future or self.current_grants != REVOKE_GRANTS]
        return replace(owned_by(target, owner), grants=tuple(replace(each, granted_by=owner.name) for each in kept))

    def _check_no_grants(self, session: Session, target: CatalogObject) -> None:
        for grant in () if self.current_grants or isinstance(target, Role | DatabaseRole) else target.grants:
            if not grant.future and (grantee := session.catalog.live(CatalogObject, grant.grantee)):
                raise SqlError(
                    f"Dependent grant of privilege '{grant.privilege}' on securable "
                    f"'{session.catalog.qualified(target)}' to role '{grantee.name}' exists. It must be revoked first.",
                    Condition.DEPENDENT_OBJECTS,
                    hint=f"End the statement with {COPY_GRANTS} or {REVOKE_GRANTS}.",
                )


def owned_by(target: CatalogObject, owner: AnyRole) -> CatalogObject:
    return replace(target, owner=owner.name, owner_is_database_role=isinstance(owner, DatabaseRole))


def handed_over(session: Session, role: AnyRole, heir: AnyRole) -> dict[int, CatalogObject]:
    """By id, all that names `role` as its owner or as a grantor, with `heir` in its place."""
    catalog, changed = session.catalog, {}
    for target in catalog.all(CatalogObject, dropped=True):
        if target.id == role.id or (isinstance(role, DatabaseRole) and catalog.database_id(target) != role.parent):
            continue
        grants = (replace(g, granted_by=heir.name) if g.granted_by == role.name else g for g in target.grants)
        new = replace(target, grants=tuple(grants))
        if (target.owner, target.owner_is_database_role) == (role.name, isinstance(role, DatabaseRole)):
            new = owned_by(new, heir)
        if new != target:
            changed[target.id] = new
    return changed
