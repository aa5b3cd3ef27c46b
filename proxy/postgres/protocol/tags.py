"""PostgreSQL's command tags, such as `INSERT 0 3`, which end each answer."""

from snowpond.engine.api import StatementKind, Verb

_COUNTED = {
    Verb.SELECT: "SELECT",
    Verb.CALL: "SELECT",
    Verb.INSERT: "INSERT 0",
    Verb.MULTI_TABLE_INSERT: "INSERT 0",
    Verb.UPDATE: "UPDATE",
    Verb.DELETE: "DELETE",
    Verb.MERGE: "MERGE",
    Verb.COPY: "COPY",
    Verb.UNLOAD: "COPY",
}
"""libpq and the drivers read a count after each of these, and complain if there is none."""
_OWN_COUNTED = ("FETCH", "MOVE", "COPY")


def command_tag(kind: StatementKind, count: int) -> str:
    if kind.verb in _COUNTED:
        return f"{_COUNTED[kind.verb]} {count}"
    if kind.verb is Verb.OTHER and kind.subject in _OWN_COUNTED:
        return f"{kind.subject} {count}"
    if kind.verb is Verb.SHOW:
        return "SHOW"
    return str(StatementKind(kind.verb, kind.subject))
