"""Parses GRANT and REVOKE."""

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid, unsupported
from snowpond.engine.commands.objects.references import Reference
from snowpond.engine.features.access.grants import ALL, GrantPrivileges, RevokePrivileges
from snowpond.engine.features.access.ownership import COPY_GRANTS, REVOKE_GRANTS, GrantOwnership
from snowpond.engine.features.access.securables import Securables, read_grantee
from snowpond.engine.model.grantable import GRANTABLE, NOT_IN_BULK
from snowpond.engine.model.objects import DatabaseRole, Role
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime.dispatch import Statement, statement
from snowpond.engine.syntax.reader import Reader

_FIRST_WORDS = {each.split()[0] for privileges in GRANTABLE.values() for each in privileges}
_FIRST_WORDS |= {ALL, Privilege.OWNERSHIP, "IMPORTED", "REFERENCE_USAGE"}


@statement("GRANT")
def parse_grant(reader: Reader) -> Statement:
    privileges, on = _read_subject(reader)
    reader.expect("TO")
    _check_bulk(on[0])
    if Privilege.OWNERSHIP in privileges:
        grantee, current_grants = read_grantee(reader), reader.accept(COPY_GRANTS, REVOKE_GRANTS)
        if on[0].future:
            return GrantPrivileges(privileges, on, [grantee], grant_option=False)
        return GrantOwnership(on[0], grantee, current_grants)
    grantees = reader.listed(lambda: read_grantee(reader))
    return GrantPrivileges(privileges, on, grantees, bool(reader.accept("WITH GRANT OPTION")))


@statement("REVOKE")
def parse_revoke(reader: Reader) -> Statement:
    grant_option = bool(reader.accept("GRANT OPTION FOR"))
    privileges, on = _read_subject(reader)
    if Privilege.OWNERSHIP in privileges and not on[0].future:
        raise invalid("OWNERSHIP cannot be revoked: grant it to another role")
    reader.expect("FROM")
    grantees = reader.listed(lambda: read_grantee(reader))
    return RevokePrivileges(privileges, on, grantees, grant_option, reader.accept("CASCADE", "RESTRICT") == "CASCADE")


def _check_bulk(on: Securables) -> None:
    if on.bulk and on.phrase in NOT_IN_BULK[on.bulk]:
        message = f"{'Future' if on.future else 'Bulk'} grant on objects of type {on.phrase} is restricted."
        raise SqlError(message, Condition.INVALID_GRANT, hint=f"Grant on each {on.phrase.lower()} by its name.")


def _read_subject(reader: Reader) -> tuple[list[str], list[Securables]]:
    """The privileges, and what they are on."""
    if words := reader.accept("ROLE", "DATABASE ROLE"):
        kind = Role if words == "ROLE" else DatabaseRole
        return [Privilege.USAGE], [Securables(Reference(kind, name)) for name in reader.listed(reader.name)]
    if words := reader.accept("APPLICATION ROLE"):
        name = reader.name()
        if len(name.parts) != 2 or name.parts[0].text != "SNOWFLAKE":
            raise unsupported(f"{reader.words[0]} {words} for an application other than SNOWFLAKE")
        return [Privilege.USAGE], [Securables(Reference(DatabaseRole, name), phrase=words)]
    privileges = reader.listed(lambda: _read_privilege(reader))
    if len(privileges) > 1 and (alone := {ALL, Privilege.OWNERSHIP}.intersection(privileges)):
        raise invalid(f"{min(alone)} cannot be listed with other privileges", Condition.SYNTAX)
    reader.expect("ON")
    return privileges, [Securables.read(reader)]


def _read_privilege(reader: Reader) -> str:
    words = [reader.word()]
    if words[0] not in _FIRST_WORDS:
        raise SqlError(f"Unknown privilege {words[0]}", Condition.SYNTAX, hint=did_you_mean(words[0], _FIRST_WORDS))
    while not reader.at(",", "ON"):
        words.append(str(reader.name()) if reader.peek(1) == "." else reader.word())
    return ALL if words[0] == ALL else " ".join(words)
