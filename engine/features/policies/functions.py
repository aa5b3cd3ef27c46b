"""The functions that a policy's body decides by: who is asking, and how the protected column is tagged."""

import json
from collections.abc import Callable, Iterable

from snowpond.engine.base.errors import invalid
from snowpond.engine.base.types import BOOLEAN, TEXT
from snowpond.engine.commands.objects.properties import Tag
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.objects import CatalogObject, Role, View
from snowpond.engine.model.policies import Policy
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name


@function("INVOKER_ROLE")
def invoker_role(call: Call) -> BoundExpr:
    invoker = _invoker(call.context)
    return call.context.parameter(TEXT, lambda session, binds: invoker.owner if invoker else session.principal.role)


@function("IS_GRANTED_TO_INVOKER_ROLE", TEXT)
def is_granted_to_invoker_role(call: Call, name: BoundExpr, /) -> BoundExpr:
    invoker = _invoker(call.context)

    def names(session: Session) -> Iterable[str]:
        rights = session.rights.of_owner(invoker) if invoker else session.rights.primary_only
        return (role.name for role in rights.roles.values() if type(role) is Role)

    return _is_among(call.context, name, names)


@function("IS_ROLE_IN_SESSION", TEXT)
def is_role_in_session(call: Call, name: BoundExpr, /) -> BoundExpr:
    return _is_among(
        call.context, name, lambda session: (role.name for role in session.rights.roles.values() if type(role) is Role)
    )


@function("IS_DATABASE_ROLE_IN_SESSION", TEXT)
def is_database_role_in_session(call: Call, name: BoundExpr, /) -> BoundExpr:
    """Of the database of the protected table, or else of the view or function, or else of the session."""
    database = call.context.current_place.database

    def names(session: Session) -> Iterable[str]:
        paths = map(session.catalog.path, session.rights.roles.values())
        return (path[-1] for path in paths if path[:-1] == (database,))

    return _is_among(call.context, name, names)


@function("SYSTEM$GET_TAG_ON_CURRENT_COLUMN, SYSTEM$GET_TAG_ON_CURRENT_TABLE", TEXT)
def tag_on_protected(call: Call, name: BoundExpr, /) -> BoundExpr:
    context = call.context
    if not any(isinstance(each, Policy) for each in context.definitions):
        raise invalid(f"{call.name} can be called only in the body of a policy")
    tag = context.lookup.get(Tag, Name.parse(context.constant(name, call.name) or ""))
    levels = []
    if context.protected:  # it is not, while CREATE checks the body
        relation, column = context.protected[-1]
        levels = [column.tags] if column and call.name.endswith("COLUMN") else []
        levels += [holder.tags for holder in context.catalog.lineage(relation)]
    return BoundExpr(sql.cast(sql.literal(next((tags[tag.id] for tags in levels if tag.id in tags), None)), TEXT), TEXT)


def _invoker(context: Context) -> CatalogObject | None:
    """The nearest view or function that the call, or the protected table, is read through."""
    return next((each for each in reversed(context.definitions) if isinstance(each, View | UserFunction)), None)


def _is_among(context: Context, name: BoundExpr, names: Callable[[Session], Iterable[str]]) -> BoundExpr:
    listed = context.parameter(TEXT, lambda session, binds: json.dumps(sorted(names(session))))
    return BoundExpr(sql.template("list_contains(from_json($1, '[\"VARCHAR\"]'), $2)", listed.tree, name.tree), BOOLEAN)
