"""Conditions. Where one side is a name, case does not count."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.types import pg_type
from snowpond.engine.features.postgres.pg_catalog.translation.casts import cast, coerce, known, unified
from snowpond.engine.features.postgres.pg_catalog.translation.expressions import as_type, translate
from snowpond.engine.features.postgres.pg_catalog.translation.macros import fill
from snowpond.engine.features.postgres.pg_catalog.translation.queries import single_column
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Scope, Term
from snowpond.engine.syntax.trees import call_name, only

_COMPARISONS: dict[type[exp.Expr], str] = {
    exp.EQ: "$1 = $2",
    exp.NEQ: "$1 <> $2",
    exp.LT: "$1 < $2",
    exp.LTE: "$1 <= $2",
    exp.GT: "$1 > $2",
    exp.GTE: "$1 >= $2",
    exp.NullSafeEQ: "$1 IS NOT DISTINCT FROM $2",
    exp.NullSafeNEQ: "$1 IS DISTINCT FROM $2",
    exp.ArrayContainsAll: "list_has_all($1, $2)",
    exp.ArrayContainedBy: "list_has_all($2, $1)",
    exp.ArrayOverlaps: "list_has_any($1, $2)",
}
_LIKE = "like_escape($1, $2, $3)", "ilike_escape($1, $2, $3)"
_REGEX = "regexp_matches($1, $2, 's')", "regexp_matches($1, $2, 'si')"
_MATCHES: dict[type[exp.Expr], tuple[str, str]] = {
    exp.Like: _LIKE,
    exp.ILike: (_LIKE[1], _LIKE[1]),
    exp.RegexpLike: _REGEX,
    exp.RegexpILike: (_REGEX[1], _REGEX[1]),
}
"""For text, and for names."""


def compared(node: exp.Expr, left: Term, right: Term, scope: Scope) -> sql.Tree:
    if templates := _MATCHES.get(type(node)):
        texts = [coerce(side, pg_type("text"), scope).tree for side in (left, right)]
        escape = node.parent.expression if isinstance(node.parent, exp.Escape) else sql.literal("\\")
        tree = fill(templates[left.type.caseless], *texts, as_type(escape, "text", scope))
        return exp.Not(this=tree) if node.args.get("negate") else tree
    return fill(_COMPARISONS[type(node)], *_comparable([left, right], scope))


def comparison(node: exp.Expr, scope: Scope) -> Term:
    left, right = translate(node.this, scope), node.expression
    if isinstance(right, exp.Any | exp.All):
        return _quantified(node, left, right.this, isinstance(right, exp.All), scope)
    if isinstance(right, exp.Anonymous) and call_name(right) in ("ANY", "SOME", "ALL") and len(right.expressions) == 1:
        return _quantified(node, left, right.expressions[0], call_name(right) == "ALL", scope)
    return _truth(compared(node, left, translate(right, scope), scope))


for _kind in (*_COMPARISONS, *_MATCHES):
    translate.register(_kind, comparison)


@translate.register
def escaped(node: exp.Escape, scope: Scope) -> Term:
    return translate(node.this, scope)


@translate.register
def connected(node: exp.And | exp.Or, scope: Scope) -> Term:
    conditions = [as_type(each, "bool", scope) for each in node.flatten(unnest=False)]
    return _truth(sql.all_of(conditions) if isinstance(node, exp.And) else sql.any_of(conditions))


@translate.register
def negation(node: exp.Not, scope: Scope) -> Term:
    return _truth(exp.Not(this=as_type(node.this, "bool", scope)))


@translate.register
def is_(node: exp.Is, scope: Scope) -> Term:
    if isinstance(node.expression, exp.Null):
        tree = fill("$1 IS NULL", known(translate(node.this, scope), scope).tree)
    else:
        tree = fill("$1 IS NOT DISTINCT FROM $2", *(as_type(s, "bool", scope) for s in (node.this, node.expression)))
    return _truth(exp.Not(this=tree) if node.args.get("negate") else tree)


@translate.register
def between(node: exp.Between, scope: Scope) -> Term:
    only(node, "this", "low", "high")
    terms = [translate(node.args[key], scope) for key in ("this", "low", "high")]
    return _truth(fill("$1 BETWEEN $2 AND $3", *_comparable(terms, scope)))


@translate.register
def membership(node: exp.In, scope: Scope) -> Term:
    only(node, "this", "expressions", "query")
    sought = translate(node.this, scope)
    if query := node.args.get("query"):
        return _quantified(exp.EQ(), sought, query, False, scope)
    if not node.expressions:
        raise invalid("Syntax error: IN needs a value", Condition.SYNTAX)
    key, *candidates = _comparable([sought, *(translate(each, scope) for each in node.expressions)], scope)
    return _truth(exp.In(this=key, expressions=candidates))


@translate.register
def case(node: exp.Case, scope: Scope) -> Term:
    subject, branches = node.this and translate(node.this, scope), node.args["ifs"]
    conditions = [
        compared(exp.EQ(), subject, translate(each.this, scope), scope)
        if subject
        else as_type(each.this, "bool", scope)
        for each in branches
    ]
    outcomes = [*(each.args["true"] for each in branches), node.args.get("default") or exp.Null()]
    *results, default = unified([translate(each, scope) for each in outcomes], scope)
    tree = sql.case(zip(conditions, (each.tree for each in results), strict=True), default.tree)
    return Term(tree, default.type, "case" if default.name == "?column?" else default.name)


def _truth(tree: sql.Tree) -> Term:
    return Term(sql.operand(tree), pg_type("bool"))


def _comparable(terms: Sequence[Term], scope: Scope) -> list[sql.Tree]:
    """Two columns of names are compared as they are, so that a join keeps "a" and "A" apart."""
    are_columns = all(each.type.name == "name" and isinstance(each.tree, exp.Column) for each in terms)
    alike = unified(terms, scope)
    if are_columns or not any(each.type.caseless for each in terms):
        return [sql.operand(each.tree) for each in alike]
    folding = "list_transform($1, lambda e: lower(e))" if alike[0].type.element else "lower($1)"
    return [fill(folding, each.tree) for each in alike]


def _quantified(node: exp.Expr, left: Term, among: exp.Expr, is_all: bool, scope: Scope) -> Term:
    """ANY or ALL, of a query or of an array."""
    is_membership = isinstance(node, exp.NEQ if is_all else exp.EQ)
    if isinstance(among.unnest(), exp.Query):
        rows, candidate = single_column(among, scope)
    else:
        array = translate(among, scope)
        if array.is_unknown:
            array = cast(array, known(left, scope).type.array(), scope)
        if array.type.category != "A" or not array.type.element:
            raise unsupported(f"ANY or ALL of {array.type.spelling}")
        if is_membership:
            left = cast(left, array.type.element, scope) if left.is_unknown else left
            found = _contains(array, left, scope)
            return _truth(exp.Not(this=found) if is_all else found)
        alias = scope.translation.unique("s")
        rows = sql.aliased(sql.select([sql.alias(sql.call("unnest", array.tree), "element")]), alias)
        candidate = Term(sql.column("element", alias), array.type.element)
    if is_membership:
        key, value = _comparable([left, candidate], scope)
    else:  # ANY looks for a comparison that holds, and ALL for one that does not
        key, value = sql.literal(not is_all), compared(node, left, candidate, scope)
    found = sql.operand(exp.In(this=key, query=exp.Subquery(this=sql.select([value], rows))))
    return _truth(exp.Not(this=found) if is_all else found)


def _contains(array: Term, sought: Term, scope: Scope) -> sql.Tree:
    single = replace(sought, tree=sql.call("list_value", sought.tree), type=sought.type.array())
    template = """CASE WHEN list_contains($1, list_extract($2, 1)) THEN true WHEN len($1) = 0 THEN false
        WHEN list_count($1) = len($1) AND list_count($2) = 1 THEN false END"""
    return fill(template, *_comparable([array, single], scope))
