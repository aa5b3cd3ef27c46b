"""Queries inside expressions."""

from sqlglot import exp

from snowpond.engine.binder.expressions import bind, binds
from snowpond.engine.binder.queries import bind_query
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Rows, Typed
from snowpond.engine.conversions.comparing import comparable
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.syntax.trees import only
from snowpond.engine.types import BOOLEAN


@binds(exp.Subquery, exp.Select, exp.Union, exp.Intersect, exp.Except)
def bind_scalar_subquery(node: exp.Expr, scope: Scope) -> Typed:
    rows = _one_column(node, scope)
    return Typed(exp.Subquery(this=rows.tree), rows.fields[0].type)


@binds(exp.Exists)
def bind_exists(node: exp.Exists, scope: Scope) -> Typed:
    only(node, "this")
    return Typed(exp.Exists(this=bind_query(node.this, scope).tree), BOOLEAN)


@binds(exp.In, special_case=True)
def bind_in_subquery(node: exp.In, scope: Scope) -> Typed | None:
    if not node.args.get("query"):
        return None
    rows, alias = _one_column(node.args["query"], scope), scope.context.unique("s")
    value, candidate = comparable(scope.context, [bind(node.this, scope), rows.fields[0].read(alias)], ordered=False)
    query = exp.Subquery(this=sql.select([candidate], sql.aliased(rows.tree, alias)))
    return Typed(exp.In(this=sql.operand(value), query=query), BOOLEAN)


def _one_column(node: exp.Expr, scope: Scope) -> Rows:
    rows = bind_query(node, scope)
    if len(rows.fields) != 1:
        raise invalid(f"A subquery has {len(rows.fields)} columns where one is expected", State.SYNTAX)
    return rows
