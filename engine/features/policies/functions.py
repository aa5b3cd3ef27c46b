"""The functions that a policy's body decides by: who is asking, and how the protected column is tagged."""

from snowpond.engine.base.errors import invalid
from snowpond.engine.base.types import TEXT
from snowpond.engine.commands.objects.properties import Tag
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.objects import CatalogObject, View
from snowpond.engine.model.policies import Policy
from snowpond.engine.syntax.names import Name


@function("INVOKER_ROLE")
def invoker_role(call: Call) -> BoundExpr:
    invoker = _invoker(call.context)
    return call.context.parameter(TEXT, lambda session, binds: invoker.owner if invoker else session.principal.role)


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
