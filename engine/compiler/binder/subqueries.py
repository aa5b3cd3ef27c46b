"""Queries inside expressions."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import BOOLEAN
from snowpond.engine.compiler.binder.expressions import expression_rule
from snowpond.engine.compiler.binder.predicates import row_of
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.duck import sql
from snowpond.engine.duck.subexpressions import COMPUTE_APART
from snowpond.engine.syntax.trees import only


@expression_rule(exp.Subquery, exp.Select, exp.Union, exp.Intersect, exp.Except)
def bind_scalar_subquery(node: exp.Expr, scope: Scope) -> BoundExpr:
    rows = _with_columns(1, node, scope)
    return BoundExpr(exp.Subquery(this=rows.tree), rows.fields[0].type)


@expression_rule(exp.Exists)
def bind_exists(node: exp.Exists, scope: Scope) -> BoundExpr:
    only(node, "this")
    return BoundExpr(exp.Exists(this=bind_query(node.this, scope).tree), BOOLEAN)


@expression_rule(exp.In, special_case=True)
def bind_in_subquery(node: exp.In, scope: Scope) -> BoundExpr | None:
    if not node.args.get("query"):
        return None
    return BoundExpr(_is_among(row_of(node.this, scope), node.args["query"], scope), BOOLEAN)


@expression_rule(exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, special_case=True)
def bind_quantified(node: exp.Binary, scope: Scope) -> BoundExpr | None:
    """`x > ALL (query)`, `x = ANY (query)`, and NOT IN, which sqlglot reads as `<> ALL`."""
    quantifier = node.expression
    if not isinstance(quantifier, exp.All | exp.Any) or not isinstance(quantifier.this, exp.Query):
        return None
    left, kinds = row_of(node.this, scope), (type(node), type(quantifier))
    if kinds in ((exp.EQ, exp.Any), (exp.NEQ, exp.All)):
        among = _is_among(left, quantifier.this, scope)
        return BoundExpr(among if isinstance(node, exp.EQ) else exp.Not(this=sql.operand(among)), BOOLEAN)
    if len(left) != 1:
        raise unsupported("Comparing several columns at once with ALL or ANY")
    [value], query = _keyed(left, quantifier.this, scope, ordered=not isinstance(node, exp.EQ | exp.NEQ))
    return BoundExpr(type(node)(this=value, expression=type(quantifier)(this=query)), BOOLEAN)


def _is_among(left: Sequence[BoundExpr], node: exp.Expr, scope: Scope) -> sql.Tree:
    values, query = _keyed(left, node, scope, ordered=False)
    if len(values) == 1 or not sql.is_correlated(query):
        return exp.In(this=values[0] if len(values) == 1 else exp.Tuple(expressions=values), query=query)
    # DuckDB has no correlated IN of several columns.
    if any(map(sql.is_volatile, values)):
        raise unsupported("A random value or sequence among several columns IN a correlated subquery", COMPUTE_APART)
    candidates = query.this
    pairs = zip(values, candidates.expressions, strict=True)
    is_equal = sql.all_of([sql.template("$1 = $2", value, candidate) for value, candidate in pairs])
    certain, unknown = (
        exp.Exists(this=sql.select([exp.true()], candidates.args["from_"].this, test))
        for test in (is_equal, sql.template("$1 IS NULL", is_equal))
    )
    return sql.case([(certain, exp.true()), (unknown, exp.Null())], exp.false())


def _keyed(
    left: Sequence[BoundExpr], node: exp.Expr, scope: Scope, *, ordered: bool
) -> tuple[list[sql.Tree], sql.Tree]:
    """The keys of `left`, and a subquery for the keys that they are compared with."""
    rows, alias = _with_columns(len(left), node, scope), scope.context.unique("s")
    pairs = [
        comparable(scope.context, [value, field.read(alias)], ordered=ordered)
        for value, field in zip(left, rows.fields, strict=True)
    ]
    query = sql.select([candidate for _, candidate in pairs], sql.aliased(rows.tree, alias))
    return [sql.operand(value) for value, _ in pairs], exp.Subquery(this=query)


def _with_columns(count: int, node: exp.Expr, scope: Scope) -> BoundRelation:
    rows = bind_query(node, scope)
    if len(rows.fields) != count:
        raise invalid(f"A subquery has {len(rows.fields)} column(s) where {count} must be", Condition.SYNTAX)
    return rows
