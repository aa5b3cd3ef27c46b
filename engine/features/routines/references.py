"""SYSTEM$REFERENCE, with which a caller lets a procedure read a table or view with the caller's rights.

A reference is a name that only its session knows. It confers SELECT and nothing else.
"""

from typing import NamedTuple
from uuid import uuid4

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import TEXT
from snowpond.engine.catalog.protection import Protection
from snowpond.engine.compiler.binder.function_table import session_function
from snowpond.engine.compiler.binder.relations import OVERLAYS
from snowpond.engine.compiler.binder.scan import scan
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.model.identity import Principal
from snowpond.engine.model.objects import Relation, Table, View
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.statement_kinds import Verb
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name

_PREFIX = "ENT_REF_"
_KINDS: dict[str, type[Relation]] = {"TABLE": Table, "VIEW": View}


class _Reference(NamedTuple):
    relation_id: int
    creator: Principal
    call: str | None
    """The id of the CALL that it ends with."""


class _References(dict[str, _Reference]):
    """A session's, by name."""


@session_function("SYSTEM$REFERENCE", TEXT, returns=TEXT)
def create_reference(
    session: Session, kind: str | None, name: str | None, scope: str | None = "CALL", *privileges: str | None
) -> str:
    kind, scope = str(kind).upper(), str(scope).upper()
    if kind not in _KINDS:
        raise unsupported(f"A reference to an object of type {kind}")
    if scope not in ("CALL", "SESSION"):
        raise unsupported(f"A reference with the scope {scope}")
    if others := {str(each).upper() for each in privileges} - {Privilege.SELECT}:
        raise unsupported(f"A reference that confers {', '.join(sorted(others))}")
    relation = session.lookup.get(_KINDS[kind], Name.parse(name or ""))
    session.require(relation, Privilege.SELECT)
    running = session.running.outer or session.running
    call = running.id if scope == "CALL" and running.kind.verb is Verb.CALL else None
    reference = f"{_PREFIX}{kind}_{uuid4().hex.upper()}"
    references = session.attachments.get(_References) or session.attachments.put(_References())
    references[reference] = _Reference(relation.id, session.principal, call)
    return reference


def read_reference(name: Name, context: Context) -> BoundRelation | None:
    if len(name.parts) > 1 or not name.last.text.startswith(_PREFIX):
        return None
    session = context.private_session()
    if (reference := (session.attachments.get(_References) or _References()).get(name.last.text)) is None:
        return None
    relation = context.catalog.live(Relation, reference.relation_id)
    if relation is None or reference.call in session.query_ids:
        raise invalid("The reference has expired, or its object was dropped", Condition.UNDEFINED_TABLE)
    own_rights, first = context.rights, len(context.requirements)
    context.rights = own_rights.of(reference.creator)
    try:
        rows = scan(relation, context)
    finally:
        context.rights = own_rights
    for use in context.requirements[first:]:  # INVOKER_ROLE would have to be the creator's
        if isinstance(use.target, Table | View) and Protection.of(context.catalog, use.target):
            raise unsupported("A reference to a table or view that has a policy")
    return rows


OVERLAYS.append(read_reference)
