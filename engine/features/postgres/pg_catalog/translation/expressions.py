"""Expressions. A kind of node that has no translation here or in `predicates` is refused."""

from functools import singledispatch

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import JSON_KINDS, Kind
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.marks import INFORMATION_SCHEMA
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type, standing_for
from snowpond.engine.features.postgres.pg_catalog.translation.calls import call, is_in_section
from snowpond.engine.features.postgres.pg_catalog.translation.casts import cast, coerce, known, physically, unified
from snowpond.engine.features.postgres.pg_catalog.translation.macros import fill
from snowpond.engine.features.postgres.pg_catalog.translation.parsing import name_of, named_type, written
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Scope, Term
from snowpond.engine.syntax.trees import call_name, only

_BARE_CALLS = ("user", "current_role")
_KEYWORD_CALLS: dict[type[exp.Expr], str] = {
    exp.CurrentCatalog: "current_catalog",
    exp.CurrentRole: "current_role",
    exp.CurrentSchema: "current_schema",
    exp.CurrentTimestamp: "current_timestamp",
    exp.CurrentUser: "current_user",
    exp.SessionUser: "session_user",
}
_ARITHMETIC: dict[type[exp.Expr], str] = {
    exp.Add: "$1 + $2",
    exp.Sub: "$1 - $2",
    exp.Mul: "$1 * $2",
    exp.Div: "$1 // $2",
    exp.Mod: "$1 % $2",
    exp.BitwiseAnd: "$1 & $2",
    exp.BitwiseOr: "$1 | $2",
    exp.BitwiseLeftShift: "$1 << $2",
    exp.BitwiseRightShift: "$1 >> $2",
}


@singledispatch
def translate(node: exp.Expr, scope: Scope) -> Term:
    if name := _KEYWORD_CALLS.get(type(node)):
        only(node)
        return call(name, [], scope)
    if template := _ARITHMETIC.get(type(node)):
        left, right = unified([translate(node.this, scope), translate(node.expression, scope)], scope)
        if left.type.category == "N":
            return Term(fill(template, left.tree, right.tree), left.type)
    raise unsupported(f"{written(node)} in a query on PostgreSQL's catalogs")


def as_type(node: exp.Expr, type_name: str, scope: Scope) -> sql.Tree:
    return sql.operand(coerce(translate(node, scope), pg_type(type_name), scope).tree)


def ordered(key: sql.Tree, node: exp.Expr) -> sql.Tree:
    only(node, "this", "desc", "nulls_first")
    return exp.Ordered(this=key, desc=node.args.get("desc"), nulls_first=node.args.get("nulls_first"))


def ordering(node: exp.Expr, scope: Scope) -> list[sql.Tree]:
    return [ordered(translate(each.this, scope).tree, each) for each in node.expressions]


@translate.register
def literal(node: exp.Literal, scope: Scope) -> Term:
    if node.is_string:
        return Term(sql.literal(node.name), pg_type("unknown"))
    if not node.name.isdecimal():
        return cast(Term(sql.literal(node.name), pg_type("unknown")), pg_type("numeric"), scope)
    return Term(sql.literal(value := int(node.name)), pg_type("int4" if value < 2**31 else "int8"))


@translate.register
def other_string(node: exp.ByteString | exp.RawString | exp.Heredoc, scope: Scope) -> Term:
    return Term(sql.literal(node.name), pg_type("unknown"))


@translate.register
def null(node: exp.Null, scope: Scope) -> Term:
    return Term(exp.Null(), pg_type("unknown"))


@translate.register
def boolean(node: exp.Boolean, scope: Scope) -> Term:
    return Term(sql.literal(bool(node.this)), pg_type("bool"))


@translate.register
def parameter(node: exp.Parameter, scope: Scope) -> Term:
    if not (node.name.isdecimal() and scope.translation.binds.dollars):
        raise unsupported(f"{written(node)} with no such parameter, in a query on PostgreSQL's catalogs")
    position = int(node.name)
    bound = scope.translation.binds[position].type
    type_ = pg_type("unknown") if bound.kind in JSON_KINDS | {Kind.NULL, Kind.TEXT} else standing_for(bound)
    tree = scope.translation.parameter(lambda session, binds: binds[position].value)
    return Term(physically(tree, type_), type_, bind=position)


@translate.register
def column(node: exp.Column, scope: Scope) -> Term:
    if not isinstance(node.this, exp.Identifier):
        raise unsupported(f"{written(node)} as a value")
    name, table = name_of(node.this), node.args.get("table")
    if name in _BARE_CALLS and not (table or node.this.quoted):
        return call(name, [], scope)
    return scope.column(name, table and name_of(table))


@translate.register
def parenthesized(node: exp.Paren, scope: Scope) -> Term:
    return translate(node.this, scope)


@translate.register
def collated(node: exp.Collate, scope: Scope) -> Term:
    if node.expression.name not in ("default", "C", "POSIX"):
        raise unsupported(f"The collation {node.expression.name}")
    return translate(node.this, scope)


@translate.register
def negated(node: exp.Neg, scope: Scope) -> Term:
    term = translate(node.this, scope)
    if term.type.category != "N":
        raise invalid(f"Expected a number, but got {term.type.spelling}", Condition.TYPE_MISMATCH)
    return Term(fill("0 - $1", term.tree), term.type)


@translate.register
def explicit_cast(node: exp.Cast, scope: Scope) -> Term:
    only(node, "this", "to")
    to, operand = node.args["to"], node.this
    type_ = named_type(to)
    is_empty = isinstance(operand, exp.Array) and not operand.expressions
    term = cast(
        Term(sql.literal("{}"), pg_type("unknown"), "array") if is_empty else translate(operand, scope), type_, scope
    )
    if to.expressions and not type_.element:
        if type_.name != "varchar" or not to.expressions[0].name.isdecimal():
            raise unsupported(f"A cast to {written(to)} in a query on PostgreSQL's catalogs")
        term = replace(term, tree=sql.call("left", term.tree, int(to.expressions[0].name)))
    nameless = ("?column?", "case", named_type(operand.to).name if isinstance(operand, exp.Cast) else "")
    return replace(term, name=(type_.element or type_).name) if term.name in nameless else term


@translate.register
def concatenation(node: exp.DPipe, scope: Scope) -> Term:
    sides = [translate(node.this, scope), translate(node.expression, scope)]
    if any(side.type.element for side in sides):
        sides = unified([s if s.type.element or s.is_unknown else _array([s], scope) for s in sides], scope)
        return Term(sql.call("list_concat", *(side.tree for side in sides)), sides[0].type)
    return Term(fill("$1 || $2", *(cast(side, pg_type("text"), scope).tree for side in sides)), pg_type("text"))


@translate.register
def array(node: exp.Array, scope: Scope) -> Term:
    return _array([translate(each, scope) for each in node.expressions], scope)


@translate.register
def subscript(node: exp.Bracket, scope: Scope) -> Term:
    term, [index, *others] = translate(node.this, scope), node.expressions
    if others or term.type.category != "A" or not term.type.element:
        raise invalid(f"Cannot subscript type {term.type.spelling} like this", Condition.TYPE_MISMATCH)

    def position(written_index: exp.Expr) -> sql.Tree:
        return fill("$1 + $2", as_type(written_index, "int4", scope), sql.literal(1 - term.type.lower_bound))

    if not isinstance(index, exp.Slice):
        tree = fill("CASE WHEN $2 > 0 THEN list_extract($1, $2) END", term.tree, position(index))
        return Term(tree, term.type.element, term.name)
    first = position(index.this) if index.this else sql.literal(1)
    last = position(index.expression) if index.expression else sql.call("len", term.tree)
    tree = fill("list_slice($1, greatest($2, 1), greatest($3, 0))", term.tree, first, last)
    return Term(tree, term.type.element.array(), term.name)


@translate.register
def dotted(node: exp.Dot, scope: Scope) -> Term:
    """A function of `information_schema`, or a field of what `_pg_expandarray` gives."""
    if isinstance(node.this, exp.Identifier) and name_of(node.this) == INFORMATION_SCHEMA:
        return translate(node.expression, scope)
    if isinstance(node.this, exp.Paren):
        record, name = translate(node.this, scope), name_of(node.expression)
        if type_ := fields_of(record.type).get(name):
            return Term(sql.call("struct_extract", record.tree, name), type_, name)
    raise unsupported(f"{written(node)} in a query on PostgreSQL's catalogs")


def fields_of(type_: PgType) -> dict[str, PgType]:
    return {"x": type_.element, "n": pg_type("int4")} if type_.name == "record" and type_.element else {}


@translate.register
def function(node: exp.Anonymous, scope: Scope) -> Term:
    name, arguments = call_name(node).lower(), list(node.expressions)
    if name == "array" and len(arguments) == 1 and isinstance(arguments[0], exp.Query):
        return translate(exp.ToArray(this=arguments[0].copy()), scope)
    if not is_in_section(name, "aggregates"):
        return call(name, [translate(each, scope) for each in arguments], scope)
    order = arguments[-1] if arguments and isinstance(arguments[-1], exp.Order) else None
    arguments[-1:] = [order.this] if order else arguments[-1:]
    if is_distinct := bool(arguments) and isinstance(arguments[0], exp.Distinct):
        arguments[:1] = arguments[0].expressions
    term = call(name, [translate(each, scope) for each in arguments if not isinstance(each, exp.Star)], scope)
    trees = list(term.tree.expressions)
    if is_distinct:
        trees[0] = exp.Distinct(expressions=[trees[0]])
    if order:
        trees[-1] = exp.Order(this=trees[-1], expressions=ordering(order, scope))
    return replace(term, tree=sql.call(term.tree.name, *trees))


@translate.register
def filtered(node: exp.Filter, scope: Scope) -> Term:
    term, where = translate(node.this, scope), exp.Where(this=as_type(node.expression.this, "bool", scope))
    return replace(term, tree=exp.Filter(this=term.tree, expression=where))


@translate.register
def windowed(node: exp.Window, scope: Scope) -> Term:
    only(node, "this", "partition_by", "order", "over")
    term, order = translate(node.this, scope), node.args.get("order")
    partition = [known(translate(each, scope), scope).tree for each in node.args.get("partition_by") or ()]
    order = order and exp.Order(expressions=ordering(order, scope))
    return replace(term, tree=exp.Window(this=term.tree, partition_by=partition, order=order, over="OVER"))


@translate.register
def substring(node: exp.Substring, scope: Scope) -> Term:
    return _called("substring", scope, node.this, node.args.get("start"), node.args.get("length"))


@translate.register
def trimmed(node: exp.Trim, scope: Scope) -> Term:
    name = {"LEADING": "ltrim", "TRAILING": "rtrim"}.get(node.text("position"), "btrim")
    return _called(name, scope, node.this, node.expression)


@translate.register
def position(node: exp.StrPosition, scope: Scope) -> Term:
    only(node, "this", "substr")
    return replace(_called("strpos", scope, node.this, node.args["substr"]), name="position")


def _called(name: str, scope: Scope, *arguments: exp.Expr | None) -> Term:
    return call(name, [translate(each, scope) for each in arguments if each], scope)


def _array(elements: list[Term], scope: Scope) -> Term:
    terms = unified(elements, scope)
    if not terms:
        raise invalid("Cannot tell the type of an empty array", Condition.TYPE_MISMATCH)
    return Term(sql.call("list_value", *(each.tree for each in terms)), terms[0].type.array(), "array")
