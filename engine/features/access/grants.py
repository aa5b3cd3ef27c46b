"""GRANT and REVOKE, of privileges and of roles.

A grant records its grantor, so that one that was passed on can be told from one that was given beside it:

    OWNER grants SELECT to A WITH GRANT OPTION      (SELECT, A, by OWNER)
    A grants it to B, and so does OWNER             (SELECT, B, by A)  (SELECT, B, by OWNER)
    REVOKE SELECT ... FROM A                        fails, since (SELECT, B, by A) depends on it
    REVOKE SELECT ... FROM A CASCADE                leaves (SELECT, B, by OWNER)
"""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.catalog.catalog import Catalog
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
from snowpond.engine.model.grantable import GRANTABLE
from snowpond.engine.model.objects import Account, CatalogObject, Database, DatabaseRole, Grant, Role, User, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, DdlStatement
from snowpond.engine.runtime.rights import insufficient_privileges
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reference import kinds as snowflake_kinds

ALL = "ALL"
_WITHOUT_EFFECT_ON_VIEWS = ("DELETE", "INSERT", "TRUNCATE", "UPDATE")
_MOST_LISTED = 10
_KNOWN = frozenset(each for privileges in GRANTABLE.values() for each in privileges)


@dataclass(frozen=True)
class ChangeGrants(DdlStatement):
    CHECKS = Checks.ITSELF

    privileges: Sequence[str]
    on: Sequence[Securables]
    grantees: Sequence[Reference]
    grant_option: bool
    """WITH GRANT OPTION, or GRANT OPTION FOR."""

    @abstractmethod
    def changed(self, session: Session, target: CatalogObject, on: Securables, grantee: CatalogObject) -> list[Grant]:
        """All the grants that `target` is to keep."""

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            changed: dict[int, CatalogObject] = {}
            for grantee in [resolved(session, each) for each in self.grantees]:
                for on in self.on:
                    for target in on.objects(session):
                        target = changed.get(target.id, target)
                        grants = self.changed(session, target, on, grantee)
                        _check_read_before_write(grants, target.grants, grantee)
                        changed[target.id] = replace(target, grants=tuple(grants))
            save_grants(session, changed)
        return self.on[0].answer(len(changed))

    def named_privileges(self, target: CatalogObject, on: Securables) -> list[str]:
        """Those meant for this object. ON ALL STAGES passes over a stage that a privilege does not apply to."""
        if on.built_in:
            return [f"{each} ON {on.built_in}" for each in self.privileges]
        if isinstance(target, Database) and target.imported and list(self.privileges) == ["IMPORTED PRIVILEGES"]:
            return [Privilege.USAGE]  # all that it holds is granted to PUBLIC
        kind = on.phrase or target.phrase
        possible = GRANTABLE[kind] if on.future else target.privileges
        if list(self.privileges) == [ALL]:
            return list(possible)
        for privilege in self.privileges:
            if not _fits(privilege, kind, GRANTABLE[kind] if on.bulk else possible, is_future=bool(on.future)):
                raise _misfit(privilege, kind, possible)
        return [each for each in self.privileges if each in possible or each not in GRANTABLE[kind]]


@dataclass(frozen=True)
class GrantPrivileges(ChangeGrants):
    statement_kind = StatementKind(Verb.GRANT)

    def changed(self, session: Session, target: CatalogObject, on: Securables, grantee: CatalogObject) -> list[Grant]:
        privileges = self.named_privileges(target, on)
        _check_recipient(session, target, on, grantee, privileges)
        grantors = {each: grantor for each in privileges if (grantor := _grantor(session, target, on.future, each))}
        if refused := [each for each in privileges if each not in grantors]:
            is_partial = grantors and list(self.privileges) == [ALL]
            if session.rights.needs_no_grants or not is_partial:
                _require_authority(session, target, on.future, refused[0])
                grantors |= dict.fromkeys(refused, target.owner)
            else:
                session.notice(f"Grant partially executed: [{', '.join(refused)}] not granted on {target.name}.")
        grants = {(each.grantee, each.future, each.privilege, each.granted_by): each for each in target.grants}
        now = session.engine.clock.now()
        for privilege, grantor in grantors.items():
            new = Grant(privilege=privilege, grantee=grantee.id, granted_by=grantor, created_on=now, future=on.future)
            key = grantee.id, on.future, privilege, grantor
            old = grants.get(key, new)
            grants[key] = replace(old, grant_option=old.grant_option or self.grant_option)
        return list(grants.values())


@dataclass(frozen=True)
class RevokePrivileges(ChangeGrants):
    cascade: bool

    statement_kind = StatementKind(Verb.REVOKE)

    def changed(self, session: Session, target: CatalogObject, on: Securables, grantee: CatalogObject) -> list[Grant]:
        rights, privileges = session.rights, self.named_privileges(target, on)
        is_role = isinstance(target, Role | DatabaseRole)
        if is_controlled := bool(is_role or on.future or managing_schema(session.catalog, target, None)):
            require_control(session, target, on.future)
        grantors = {role.name for role in rights.roles.values()}
        if rights.owns(target):  # also what a former owner granted, as after COPY GRANTS
            holders = filter(None, (session.catalog.get(each.grantee) for each in target.grants if each.grant_option))
            grantors |= {each.granted_by for each in target.grants} - {each.name for each in holders}
        is_all = list(self.privileges) == [ALL] and not on.built_in
        kept = []
        for grant in target.grants:
            is_meant = (grant.grantee, grant.future) == (grantee.id, on.future) and (
                grant.privilege in privileges or (is_all and grant.privilege != Privilege.OWNERSHIP)
            )
            if not (is_meant and (is_controlled or rights.manages_grants or grant.granted_by in grantors)):
                kept.append(grant)
            elif not grant.granted_by:
                raise invalid(f"The grant of the system role {target.name} to {grantee.name} cannot be revoked")
            elif self.grant_option:
                kept.append(replace(grant, grant_option=False))
        dependent = _dependent(session.catalog, target, kept)
        if dependent and not self.cascade:
            raise SqlError(
                f"Revoke partially executed: {dependent[0].privilege} on {target.name} has dependent grants.",
                Condition.DEPENDENT_OBJECTS,
                hint=f"{dependent[0].granted_by} has passed it on. Add CASCADE to revoke those too.",
            )
        return [grant for grant in kept if grant not in dependent]


def _fits(privilege: str, kind: str, possible: Sequence[str], *, is_future: bool) -> bool:
    if privilege in _KNOWN or kind not in (Account.KIND, "SCHEMA"):
        is_harmless = kind == View.KIND and privilege in _WITHOUT_EFFECT_ON_VIEWS
        return privilege in possible or is_harmless or (is_future and privilege == Privilege.OWNERSHIP)
    is_for_rare_kind = privilege.startswith("CREATE ") and privilege.removeprefix("CREATE ") in snowflake_kinds()
    return is_for_rare_kind or (is_future and privilege == Privilege.OWNERSHIP)


def _misfit(privilege: str, kind: str, possible: Sequence[str]) -> SqlError:
    few = f"It has {', '.join(sorted(possible))}." if len(possible) <= _MOST_LISTED else None
    hint = did_you_mean(privilege, possible) or few
    return SqlError(f"Invalid object type '{kind}' for privilege '{privilege}'.", Condition.INVALID_GRANT, hint=hint)


def _check_recipient(
    session: Session, target: CatalogObject, on: Securables, grantee: CatalogObject, privileges: Sequence[str]
) -> None:
    if not on.built_in:
        check_grantee(session.catalog, target, grantee)
    if isinstance(grantee, User) and (on.future or any(each.startswith("CREATE ") for each in privileges)):
        raise invalid("Future grants and CREATE privileges cannot be granted to a user", Condition.INVALID_GRANT)
    if isinstance(target, Role | DatabaseRole) and grantee.id in session.rights.graph.inherited([target]):
        raise invalid(f"Granting {target.name} to {grantee.name} would close a cycle of roles")
    owners = (each for each in target.grants if (each.future, each.privilege) == (on.future, Privilege.OWNERSHIP))
    if Privilege.OWNERSHIP in privileges and any(
        each.grantee != grantee.id and session.catalog.live(CatalogObject, each.grantee) for each in owners
    ):
        raise invalid(
            f"A future grant with privilege OWNERSHIP on object type {on.future} already exists in {target.name}.",
            Condition.DUPLICATE_OBJECT,
        )


def _check_read_before_write(grants: Sequence[Grant], before: Sequence[Grant], grantee: CatalogObject) -> None:
    def write_only(among: Iterable[Grant]) -> set[str | None]:
        own = {(each.future, each.privilege) for each in among if each.grantee == grantee.id}
        return {future for future, name in own if name == Privilege.WRITE and (future, Privilege.READ) not in own}

    if write_only(grants) - write_only(before):
        message = "Privilege order violation: READ must be granted before WRITE, and WRITE revoked before READ."
        raise invalid(message, Condition.INVALID_GRANT)


def _grantor(session: Session, target: CatalogObject, future: str | None, privilege: str) -> str | None:
    """The role on whose authority the session would grant this, if it has any."""
    rights, schema = session.rights, managing_schema(session.catalog, target, future)
    decider = schema or target
    if (schema or not future) and rights.owns(decider):
        return decider.owner
    for grant in () if schema or future else target.grants:
        is_option = grant.grant_option and (grant.privilege, grant.future) == (privilege, None)
        if is_option and grant.grantee in rights.grantees and (holder := session.catalog.get(grant.grantee)):
            return holder.name
    return decider.owner if rights.holds(session.catalog.account, Privilege.MANAGE_GRANTS) else None


def _require_authority(session: Session, target: CatalogObject, future: str | None, privilege: str) -> None:
    """Refuse a grant for which there is no grantor, or send the NOTICE of a role that needs no grants."""
    rights = session.rights
    is_controlled = future or isinstance(target, Role | DatabaseRole) or managing_schema(session.catalog, target, None)
    if is_controlled or rights.needs_no_grants:
        require_control(session, target, future)
    else:
        raise insufficient_privileges(target, f"{rights.missing_grant(target, privilege)} WITH GRANT OPTION")


def _dependent(catalog: Catalog, target: CatalogObject, kept: Sequence[Grant]) -> list[Grant]:
    """Those of `kept` that were passed on under a grant option which no longer leads back to the owner."""

    def options(grants: Iterable[Grant]) -> set[tuple[str, str]]:
        holders = ((catalog.get(each.grantee), each) for each in grants if each.grant_option and not each.future)
        return {(holder.name, each.privilege) for holder, each in holders if holder and holder.name != target.owner}

    doubtful = options(target.grants)
    while True:
        sound = [each for each in kept if each.future or (each.granted_by, each.privilege) not in doubtful]
        if not (cleared := doubtful & options(sound)):
            return [each for each in kept if not each.future and (each.granted_by, each.privilege) in doubtful]
        doubtful -= cleared
