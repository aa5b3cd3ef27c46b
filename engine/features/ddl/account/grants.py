"""GRANT and REVOKE. An object keeps the grants on it, and a role keeps who holds it as grants of USAGE."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid, unsupported
from snowpond.engine.commands.objects.references import Reference, kinds_by_phrase, read_kind
from snowpond.engine.commands.objects.showing import held
from snowpond.engine.features.ddl.account.principals import DatabaseRole
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import (
    Account,
    CatalogObject,
    Database,
    Grant,
    Role,
    Schema,
    Table,
    User,
    Warehouse,
)
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import bootstrap
from snowpond.engine.runtime.dispatch import DdlStatement, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.reference import kinds as snowflake_kinds
from snowpond.engine.syntax.reference import longest_phrase, plural

ALL, OWNERSHIP, USAGE = "ALL", "OWNERSHIP", "USAGE"
ON_GRANT: list[Callable[[Session, Mapping[int, CatalogObject]], Iterable[CatalogObject]]] = []
"""Each sees, by id, the objects as a GRANT or REVOKE will leave them, and gives those that must change with that."""
_VERBS = (
    "ADD ALL APPLY APPLYBUDGET ATTACH AUDIT BIND CANCEL CREATE DELETE EVOLVE EXECUTE FAILOVER IMPERSONATE IMPORT "
    "IMPORTED INSERT MANAGE MODIFY MONITOR OPERATE OVERRIDE OWNERSHIP PURCHASE READ REBUILD REFERENCES "
    "REFERENCE_USAGE REPLICATE RESOLVE SELECT TRUNCATE UPDATE USAGE USE USE_ANY_ROLE VIEW WRITE "
)
_GRANT_ENDINGS = "WITH GRANT OPTION", "COPY CURRENT GRANTS", "REVOKE CURRENT GRANTS"
_ABSENT_KINDS = "ALERT", "EVENT TABLE", "EXTERNAL TABLE", "ICEBERG TABLE", "NOTEBOOK", "SECRET", "STREAMLIT"
"""None of these can be created here, but scripts grant on all of them, and on future ones, as a matter of course."""
_IN_SCHEMA = "TABLE, DYNAMIC TABLE, VIEW, MATERIALIZED VIEW, STAGE, FILE FORMAT, SEQUENCE, FUNCTION, PROCEDURE, PIPE"
_EVERY_PRIVILEGE: Mapping[str, str] = {
    "ACCOUNT": "CREATE DATABASE, CREATE INTEGRATION, CREATE ROLE, CREATE USER, CREATE WAREHOUSE, EXECUTE MANAGED TASK, "
    "EXECUTE TASK, MANAGE GRANTS, MONITOR EXECUTION, MONITOR USAGE",
    "DATABASE": "APPLYBUDGET, CREATE DATABASE ROLE, CREATE SCHEMA, MODIFY, MONITOR, USAGE",
    "SCHEMA": ", ".join(f"CREATE {kind}" for kind in f"{_IN_SCHEMA}, STREAM, TASK, TAG".split(", "))
    + ", MODIFY, MONITOR, USAGE",
    "TABLE": "APPLYBUDGET, DELETE, EVOLVE SCHEMA, INSERT, REFERENCES, SELECT, TRUNCATE, UPDATE",
    "DYNAMIC TABLE": "MONITOR, OPERATE, SELECT",
    **dict.fromkeys(("VIEW", "MATERIALIZED VIEW", "EXTERNAL TABLE"), "REFERENCES, SELECT"),
    "STREAM": "SELECT",
    "STAGE": "READ, USAGE, WRITE",
    "WAREHOUSE": "APPLYBUDGET, MODIFY, MONITOR, OPERATE, USAGE",
    "RESOURCE MONITOR": "MODIFY, MONITOR",
    "TAG": "APPLY, READ",
    "USER": "MONITOR",
    **dict.fromkeys(("TASK", "PIPE"), "APPLYBUDGET, MONITOR, OPERATE"),
}
"""What ALL stands for, where that is more than USAGE."""


@dataclass(frozen=True)
class Securables:
    """What follows ON."""

    reference: Reference | None
    """None for the account."""
    bulk: str | None = None
    """ALL or FUTURE, for the objects of the kind `phrase` in `reference`."""
    phrase: str = ""

    @classmethod
    def read(cls, reader: Reader) -> Self:
        if reader.accept("ACCOUNT"):
            return cls(None)
        if bulk := reader.accept(ALL, "FUTURE"):
            phrase = _read_plural_kind(reader)
            holder = Database if reader.expect("IN DATABASE", "IN SCHEMA") == "IN DATABASE" else Schema
            return cls(Reference(holder, reader.name()), bulk, phrase)
        is_bare = reader.peek(1) in (".", "TO", "FROM")
        return cls(Reference.read(reader, Table if is_bare else read_kind(reader)))

    @property
    def is_in_system_database(self) -> bool:
        """The database SNOWFLAKE is not stored, so the account keeps the grants on it."""
        named = None if self.bulk else self.reference
        return bool(named and named.kind in (Database, DatabaseRole) and named.name.parts[0].text == "SNOWFLAKE")

    def objects(self, session: Session) -> list[CatalogObject]:
        if self.reference is None or self.is_in_system_database:
            return [*session.catalog.all(Account)]
        named = resolved(session, self.reference)
        if self.bulk != ALL:
            return [named]
        return [each for each in held(session, CatalogObject, named.id) if each.phrase == self.phrase]


def resolved(session: Session, reference: Reference) -> CatalogObject:
    if reference.kind in (Role, Warehouse):
        return bootstrap.mentioned(session, reference.kind, reference.name)
    return reference.get(session.lookup)


@dataclass(frozen=True)
class ChangeGrants(DdlStatement):
    verb: str
    privileges: Sequence[str]
    on: Sequence[Securables]
    grantees: Sequence[Reference]
    grant_option: bool = False
    """WITH GRANT OPTION, or GRANT OPTION FOR."""
    revokes_current: bool = False

    @property
    def statement_kind(self) -> StatementKind:
        return StatementKind(Verb(self.verb))

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            changed: dict[int, CatalogObject] = {}
            for grantee in (resolved(session, each) for each in self.grantees):
                for on in self.on:
                    for target in on.objects(session):
                        changed[target.id] = self._changed(session, changed.get(target.id, target), on, grantee)
            for consequence in ON_GRANT:
                changed |= {each.id: each for each in consequence(session, changed)}
            session.engine.store.save(*map(session.catalog.put, changed.values()))
        affected = f" {len(changed)} objects affected." if self.on[0].bulk == ALL else ""
        return Result.status(f"Statement executed successfully.{affected}")

    def _changed(
        self, session: Session, target: CatalogObject, on: Securables, grantee: CatalogObject
    ) -> CatalogObject:
        future = on.phrase if on.bulk == "FUTURE" else None
        if OWNERSHIP in self.privileges and not future:
            if self.verb == "REVOKE":
                raise invalid("OWNERSHIP cannot be revoked: grant it to another role")
            return replace(target, owner=grantee.name, grants=() if self.revokes_current else target.grants)
        is_role = isinstance(target, Role | DatabaseRole)
        if self.verb == "GRANT" and is_role and target.id in _holders(session, grantee):
            raise invalid(f"Granting {target.name} to {grantee.name} would close a cycle of roles")
        privileges = list(self.privileges)
        if on.reference and on.is_in_system_database:
            privileges = [f"{each} ON {on.reference.kind.KIND} {on.reference.name}" for each in privileges]
        elif privileges == [ALL]:
            privileges = _EVERY_PRIVILEGE.get(future or target.phrase, USAGE).split(", ")
        grants = {(each.grantee, each.future, each.privilege): each for each in target.grants}
        if self.verb == "REVOKE" and list(self.privileges) == [ALL]:
            privileges = [each.privilege for each in target.grants]
        for privilege in privileges:
            key = grantee.id, future, privilege
            if self.verb == "GRANT":
                now = session.engine.clock.now()
                new = Grant(
                    privilege=privilege,
                    grantee=grantee.id,
                    granted_by=session.principal.role,
                    created_on=now,
                    future=future,
                )
                old = grants.get(key, new)
                grants[key] = replace(old, grant_option=old.grant_option or self.grant_option)
            elif key in grants and self.grant_option:
                grants[key] = replace(grants[key], grant_option=False)
            else:
                grants.pop(key, None)
        return replace(target, grants=tuple(grants.values()))


def _holders(session: Session, role: CatalogObject) -> set[int]:
    """The role, and all that hold it, directly or through other roles."""
    found, waiting = set[int](), [role]
    for each in waiting:
        if each.id not in found:
            found.add(each.id)
            waiting += filter(None, (session.catalog.get(grant.grantee) for grant in each.grants))
    return found


def roles_held(session: Session, holder: CatalogObject) -> set[str]:
    """The names of the roles that a user or role has, itself and PUBLIC among them."""
    return {role.name for role in session.catalog.all(Role) if holder.id in _holders(session, role)} | {"PUBLIC"}


@statement("GRANT", "REVOKE")
def parse_grant(reader: Reader) -> Statement:
    verb = reader.words[0]
    grant_option = verb == "REVOKE" and bool(reader.accept("GRANT OPTION FOR"))
    if words := reader.accept("ROLE", "DATABASE ROLE"):
        kind = Role if words == "ROLE" else DatabaseRole
        privileges, on = [USAGE], [Securables(Reference(kind, name)) for name in reader.listed(reader.name)]
    elif reader.at("APPLICATION ROLE"):
        raise reader.refuse(verb)
    else:
        privileges = reader.listed(lambda: _read_privilege(reader))
        reader.expect("ON")
        on = [Securables.read(reader)]
    reader.expect("TO" if verb == "GRANT" else "FROM")
    grantees = reader.listed(lambda: read_grantee(reader))
    ending = reader.accept(*(("CASCADE", "RESTRICT") if verb == "REVOKE" else _GRANT_ENDINGS))
    grant_option |= ending == "WITH GRANT OPTION"
    return ChangeGrants(verb, privileges, on, grantees, grant_option, ending == "REVOKE CURRENT GRANTS")


def read_grantee(reader: Reader) -> Reference:
    if reader.at("SHARE", "APPLICATION") and reader.peek(1):
        raise reader.refuse("A grant to")
    kinds: dict[str, type[CatalogObject]] = {"ROLE": Role, "USER": User, "DATABASE ROLE": DatabaseRole}
    return Reference(kinds[reader.accept(*kinds) or "ROLE"], reader.name())


def _read_plural_kind(reader: Reader) -> str:
    """Reads `FILE FORMATS`, and gives `FILE FORMAT`."""
    kinds = {plural(kind): kind for kind in snowflake_kinds()}
    phrase = longest_phrase(kinds, reader.words[reader.index :])
    if phrase is None:
        raise reader.unexpected("a kind of object in the plural, such as TABLES")
    if kinds[phrase] not in (*_ABSENT_KINDS, *kinds_by_phrase()):
        raise unsupported(f"A grant on {phrase}")
    return kinds[reader.expect(phrase)]


def _read_privilege(reader: Reader) -> str:
    words = [reader.word()]
    if words[0] not in (verbs := _VERBS.split()):
        raise SqlError(f"Unknown privilege {words[0]}", Condition.SYNTAX, hint=did_you_mean(words[0], verbs))
    while not reader.at(",", "ON"):
        words.append(reader.word())
    return ALL if words[0] == ALL else " ".join(words)
