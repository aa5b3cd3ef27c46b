"""What a GRANT or REVOKE is on and whom it is for, and the commit of its changes."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.commands.objects.references import Reference, read_kind
from snowpond.engine.commands.objects.showing import held, listing_lookup
from snowpond.engine.model.grantable import GRANTABLE, IN_SCHEMA
from snowpond.engine.model.objects import CatalogObject, Database, DatabaseRole, Role, Schema, Table, User, Warehouse
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.runtime import bootstrap
from snowpond.engine.runtime.rights import insufficient_privileges
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.reference import kinds as snowflake_kinds
from snowpond.engine.syntax.reference import longest_phrase, plural

ON_GRANT: list[Callable[[Session, Mapping[int, CatalogObject]], Iterable[CatalogObject]]] = []
"""Each sees, by id, the objects with their new grants and owners, and gives those that must change with that."""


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
        if bulk := reader.accept("ALL", "FUTURE"):
            phrase = _read_plural_kind(reader)
            holder = Database if reader.expect("IN DATABASE", "IN SCHEMA") == "IN DATABASE" else Schema
            if phrase not in IN_SCHEMA and (phrase, holder) != (Schema.KIND, Database):
                raise invalid(
                    f"{bulk} {plural(phrase)} cannot be granted on in a {holder.KIND.lower()}", Condition.SYNTAX
                )
            return cls(Reference(holder, reader.name()), bulk, phrase)
        is_bare = reader.peek(1) in (".", "TO", "FROM")
        return cls(Reference.read(reader, Table if is_bare else read_kind(reader)))

    @property
    def future(self) -> str | None:
        """The kind of object that a future grant is for."""
        return self.phrase if self.bulk == "FUTURE" else None

    @property
    def built_in(self) -> str | None:
        """The database SNOWFLAKE or one of its roles. They are not stored, so the account keeps the grants on them."""
        named = self.reference
        if named is None or self.bulk:
            return None
        if self.phrase or (named.kind in (Database, DatabaseRole) and named.name.parts[0].text == "SNOWFLAKE"):
            return f"{self.phrase or named.kind.KIND} {named.name}"
        return None

    def objects(self, session: Session) -> list[CatalogObject]:
        """Those that will keep the grants."""
        if self.reference is None or self.built_in:
            return [session.catalog.account]
        named = resolved(session, self.reference)
        if self.bulk != "ALL":
            return [named]
        within = held(session, CatalogObject, named.id, lookup=listing_lookup(session))
        return [each for each in within if each.phrase == self.phrase and each.id != named.id]

    def answer(self, affected: int) -> Result:
        count = f" {affected} objects affected." if self.bulk == "ALL" else ""
        return Result.status(f"Statement executed successfully.{count}")


def resolved(session: Session, reference: Reference) -> CatalogObject:
    lookup = listing_lookup(session)
    if reference.kind in (Role, Warehouse):
        return reference.find(lookup) or bootstrap.mentioned(session, reference.kind, reference.name)
    return reference.get(lookup)


def managing_schema(catalog: Catalog, target: CatalogObject, future: str | None) -> Schema | None:
    """The managed access schema whose owner decides on these grants, in place of the object's owner."""
    schema = target if future else catalog.get(target.parent)
    return schema if isinstance(schema, Schema) and schema.managed_access else None


def require_control(session: Session, target: CatalogObject, future: str | None = None) -> None:
    """Refuse unless an active role decides on the grants: as the owner, or by MANAGE GRANTS."""
    rights, schema = session.rights, managing_schema(session.catalog, target, future)
    if future and not schema:
        session.require(session.catalog.account, Privilege.MANAGE_GRANTS, insufficient_privileges(target))
    elif not rights.holds(session.catalog.account, Privilege.MANAGE_GRANTS):
        session.require(schema or target, Privilege.OWNERSHIP)


def check_grantee(catalog: Catalog, target: CatalogObject, grantee: CatalogObject) -> None:
    if isinstance(grantee, DatabaseRole) and catalog.database_id(target) != grantee.parent:
        what = f"{target.phrase.lower()} {target.name}"
        raise invalid(f"The database role {grantee.name} can hold nothing outside its database, such as the {what}")


def save_grants(session: Session, changed: Mapping[int, CatalogObject]) -> None:
    for consequence in ON_GRANT:
        changed = {**changed, **{each.id: each for each in consequence(session, changed)}}
    session.engine.store.save(*map(session.catalog.put, changed.values()))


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
    if kinds[phrase] not in GRANTABLE:
        raise unsupported(f"A grant on {phrase}")
    return kinds[reader.expect(phrase)]
