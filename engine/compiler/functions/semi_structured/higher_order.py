"""FILTER, TRANSFORM and REDUCE."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import ARRAY, BOOLEAN, VARIANT, Kind, SqlType
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.expressions import bind, expression_rule, operands_apart
from snowpond.engine.compiler.binder.function_table import ANY, UNBOUND, function
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.conversions.rules import cast_exactly, common_type, with_room_for
from snowpond.engine.compiler.conversions.variants.packing import array_of, to_element
from snowpond.engine.compiler.conversions.variants.unpacking import elements_of, from_element
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import each, lambda_, once, where
from snowpond.engine.syntax.names import Ident, Name


@function("FILTER", ARRAY, UNBOUND)
def filter_(call: Call, array: BoundExpr, test: exp.Expr) -> BoundExpr:
    kept = where(elements_of(array.tree), lambda item: call.coerce(_apply(call, test, _variant(item)), BOOLEAN).tree)
    return BoundExpr(array_of(kept), ARRAY)


@function("TRANSFORM", ARRAY, UNBOUND)
def transform(call: Call, array: BoundExpr, change: exp.Expr) -> BoundExpr:
    changed = each(elements_of(array.tree), lambda item: to_element(call.context, _apply(call, change, _variant(item))))
    return BoundExpr(array_of(changed), ARRAY)


@function("REDUCE", ARRAY, ANY, UNBOUND)
def reduce(call: Call, array: BoundExpr, initial: BoundExpr, step: exp.Expr) -> BoundExpr:
    type_ = _accumulator_type(call, initial, step)

    def advance(so_far: sql.Tree, item: sql.Tree) -> sql.Tree:
        return cast_exactly(call.context, _apply(call, step, BoundExpr(so_far, type_), _variant(item)), type_).exact()

    def build(items: sql.Tree, start: sql.Tree) -> sql.Tree:
        reduced = sql.call("list_reduce", items, lambda_(advance, 2), start)
        return sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", start, reduced)

    return BoundExpr(once(build, elements_of(array.tree), call.cast(initial, type_).exact()), type_)


@expression_rule(exp.Identifier)
def bind_lambda_parameter(node: exp.Identifier, scope: Scope) -> BoundExpr:
    """sqlglot leaves the uses of a lambda's parameter bare, inside a cast if it is declared with a type."""
    return scope.get(Name((Ident.of(node),))).value


def _accumulator_type(call: Call, initial: BoundExpr, step: exp.Expr) -> SqlType:
    """One that holds both the initial value and what a step makes of it."""
    start = initial.type.unbounded() if initial.kind is not Kind.NULL else VARIANT
    trial = _apply(call, step, BoundExpr(exp.Null(), start), BoundExpr(exp.Null(), VARIANT))
    return with_room_for(call.context, common_type([start, trial.type]).unbounded(), [initial, trial])


def _variant(element: sql.Tree) -> BoundExpr:
    return BoundExpr(from_element(element), VARIANT)


def _apply(call: Call, node: exp.Expr, *arguments: BoundExpr) -> BoundExpr:
    if isinstance(node, exp.Null):
        return bind(node, call.scope)
    if not isinstance(node, exp.Lambda) or len(node.expressions) != len(arguments):
        raise invalid(f"{call.name} needs a lambda expression with {len(arguments)} argument(s)", Condition.SYNTAX)
    if node.find(exp.Query):
        raise unsupported("A subquery in a lambda expression")
    scope = call.scope.inner()
    scope.columns = [Entry(Ident.of(name).text, value) for name, value in zip(node.expressions, arguments, strict=True)]
    with operands_apart():  # the body is evaluated for each element
        return bind(node.this, scope)
