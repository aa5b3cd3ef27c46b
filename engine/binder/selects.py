"""SELECT, and the ORDER BY and LIMIT that any query may have."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlglot import exp

from snowpond.engine.binder.expressions import bind, condition
from snowpond.engine.binder.grouping import Grouping, refuse_aggregates
from snowpond.engine.binder.joins import bind_from
from snowpond.engine.binder.ordering import sort_keys
from snowpond.engine.binder.queries import bind_query, binds_query
from snowpond.engine.binder.scope import Entry, Scope
from snowpond.engine.binder.stars import expand_star, is_star
from snowpond.engine.binder.terms import name_of
from snowpond.engine.binder.typed import Field, Rows, Typed
from snowpond.engine.conversions.rules import cast
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import only, spelling
from snowpond.engine.types import BIGINT

MODIFIERS = ("with_", "order", "limit", "offset")


@binds_query(exp.Select)
def bind_select(node: exp.Select, scope: Scope) -> Rows:
    only(node, "expressions", "distinct", "from_", "joins", "where", "group", "having", "qualify", *MODIFIERS)
    clauses: dict[str, Any] = {}
    if from_ := node.args.get("from_"):
        clauses |= bind_from(from_.this, node.args.get("joins") or (), scope)
    items = [entry for item in node.expressions for entry in _bind_item(item, scope)]
    if not items:
        raise invalid("A SELECT needs at least one column", State.SYNTAX)
    if where := node.args.get("where"):
        clauses["where"] = exp.Where(this=refuse_aggregates(condition(where.this, scope), "WHERE"))
    grouping = Grouping.bind(node.args.get("group"), items, scope, partial(item_or_expression, items))
    late = replace(scope, aliases_first=True, aliases=grouping.preferred(scope.aliases))
    for key, clause in (("having", exp.Having), ("qualify", exp.Qualify)):
        if written := node.args.get(key):
            clauses[key] = clause(this=condition(written.this, late))
    if distinct := node.args.get("distinct"):
        only(distinct)
        clauses["distinct"] = exp.Distinct()
    clauses |= _order_and_limit(node, items, scope)
    grouping.check(
        [*(item.value.tree for item in items), *filter(None, map(clauses.get, ("having", "qualify", "order")))]
    )
    return _select(items, scope, group=grouping.clause, **clauses)


@binds_query(exp.Subquery)
def bind_parenthesized(node: exp.Subquery, scope: Scope) -> Rows:
    only(node, "this", *MODIFIERS)
    return ordered_and_limited(bind_query(node.this, scope), node, scope)


def ordered_and_limited(rows: Rows, node: exp.Expr, scope: Scope) -> Rows:
    """`rows`, under the ORDER BY and LIMIT of `node`."""
    if not any(node.args.get(key) for key in ("order", "limit", "offset")):
        return rows
    source = exp.From(this=scope.add(rows, ()))
    return _select(scope.columns, scope, **{"from_": source, **_order_and_limit(node, scope.columns, scope)})


def item_or_expression(items: Sequence[Entry], node: exp.Expr, scope: Scope) -> Typed:
    """In GROUP BY and ORDER BY, a number is the position of an item."""
    if not (isinstance(node, exp.Literal) and node.is_int):
        return bind(node, scope)
    if not 1 <= int(node.name) <= len(items):
        raise invalid(f"Position {node.name} is not in the select list", State.UNDEFINED_COLUMN)
    return items[int(node.name) - 1].value


def _select(items: Sequence[Entry], scope: Scope, **clauses: Any) -> Rows:
    fields = [Field(item.name, item.value.type, scope.context.unique("o"), item.quoted) for item in items]
    trees = [sql.alias(item.value.exact(), field.slot) for item, field in zip(items, fields, strict=True)]
    return Rows(exp.Select(expressions=trees, **clauses), fields)


def _bind_item(node: exp.Expr, scope: Scope) -> list[Entry]:
    if is_star(node):
        return expand_star(node, scope)
    if isinstance(node, exp.Alias):
        name = Ident.of(node.args["alias"])
        scope.aliases.append(Entry(name.text, bind(node.this, scope), name.quoted))
        return scope.aliases[-1:]
    value = bind(node, scope)
    bare = node.unnest() if isinstance(node, exp.Paren) else node
    if isinstance(bare, exp.Column | exp.DynamicIdentifier) and not isinstance(bare.this, exp.Parameter):
        name = name_of(bare, scope).last
        entry = next((e for s in scope.chain() for e in (*s.columns, *s.aliases) if e.value is value), None)
        return [replace(entry, hidden=False) if entry else Entry(name.text, value, name.quoted)]
    return [Entry(spelling(node).upper(), value)]


def _order_and_limit(node: exp.Expr, items: Sequence[Entry], scope: Scope) -> dict[str, sql.Tree]:
    clauses: dict[str, sql.Tree] = {}
    if order := node.args.get("order"):
        by_output = replace(scope, aliases_first=True, aliases=list(items))
        clauses["order"] = exp.Order(expressions=sort_keys(order, by_output, partial(item_or_expression, items)))
    for key, clause in (("limit", exp.Limit), ("offset", exp.Offset)):
        if written := node.args.get(key):
            only(written, "expression")
            count = cast(scope.context, bind(written.expression, Scope(scope.context)), BIGINT)
            clauses[key] = clause(expression=sql.operand(count.tree))
    return clauses
