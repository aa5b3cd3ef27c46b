"""The expressions that drivers write for a Python value: bytes, JSON, and a list to look in."""

import json

from sqlglot import exp

from snowpond.engine.base import types
from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import Kind, SqlType, Value
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.terms import constant
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.conversions.rules import cast, coerce
from snowpond.engine.compiler.conversions.variants.unpacking import elements_of, from_element
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.values.parameters import ArrayParameter
from snowpond.engine.features.postgres.values.text import read_array, read_bytea
from snowpond.engine.features.postgres.values.types import wire_type
from snowpond.engine.syntax.trees import data_type

_LIST_SCALE = 12


@expression_rule(exp.Cast, special_case=True)
def bind_postgres_cast(node: exp.Cast, scope: Scope) -> BoundExpr | None:
    """Unlike `::VARIANT`, `::json` reads a string as JSON."""
    target, source = node.args["to"].this, node.this
    if target is exp.DType.VARBINARY and source.is_string and source.name.startswith("\\x") and _is_bytea(scope):
        scope.context.allow_postgres("a bytea literal")
        try:
            return constant(Value(read_bytea(source.name), types.BINARY))
        except ValueError:
            raise invalid(f"'{source.name[:200]}' is not a valid BINARY value", Condition.INVALID_TEXT) from None
    if target in (exp.DType.JSON, exp.DType.JSONB) and (value := bind(source, scope)).kind is Kind.TEXT:
        scope.context.allow_postgres("a cast to JSON")
        return apply("PARSE_JSON", scope, value)
    return None


def _is_bytea(scope: Scope) -> bool:
    """To Snowflake `'\\x41'` is no hex, but under BINARY_INPUT_FORMAT = UTF8 it is four good bytes."""
    context = scope.context
    return context.dialect is Dialect.POSTGRES or context.parameters["BINARY_INPUT_FORMAT"] == "HEX"


@expression_rule(exp.EQ, exp.NEQ, special_case=True)
def bind_membership(node: exp.EQ | exp.NEQ, scope: Scope) -> BoundExpr | None:
    """`x = ANY (array)` and `x <> ALL (array)`, which are IN and NOT IN."""
    match node, node.expression:
        case exp.EQ(), exp.Any(this=source) if not isinstance(source, exp.Query):
            form = "CASE WHEN $1 IS NOT NULL THEN $2 END"
        case exp.NEQ(), exp.Anonymous(name=name, expressions=[source]) if name.upper() == "ALL":
            form = "CASE WHEN $1 IS NOT NULL THEN NOT $2 END"
        case _:
            return None
    context = scope.context
    context.allow_postgres("ANY or ALL of an array")
    sought, (source, declared) = bind(node.this, scope), _without_array_cast(source.unnest())
    type_ = sought.type.unbounded()
    array = _array(source, declared or type_, scope)
    if sought.kind is Kind.NUMBER:  # so that 1.5 is not rounded, and found equal to 2
        type_ = types.number(scale=max(type_.scale, _LIST_SCALE))
    slot, alias = context.unique("o"), context.unique("s")
    element = cast(context, BoundExpr(from_element(sql.column(slot, alias)), types.VARIANT), declared or type_)
    key, candidate = comparable(context, [sought, element], ordered=False)
    elements = sql.select([sql.alias(sql.template("unnest(CAST($1 AS JSON[]))", elements_of(array.tree)), slot)])
    among = exp.In(
        this=sql.operand(key), query=exp.Subquery(this=sql.select([candidate], sql.aliased(elements, alias)))
    )
    return BoundExpr(sql.template(form, array.tree, among), types.BOOLEAN)


def _without_array_cast(node: exp.Expr) -> tuple[exp.Expr, SqlType | None]:
    """`x` and `int` from `x::int[]`."""
    if isinstance(node, exp.Cast) and node.to.this is exp.DType.ARRAY and node.to.expressions:
        return node.this, data_type(node.to.expressions[0])
    return node, None


def _array(node: exp.Expr, element: SqlType, scope: Scope) -> BoundExpr:
    if not node.is_string:
        array = bind(node, scope)
        if array.bind is not None:
            scope.context.inferred_types.setdefault(array.bind, ArrayParameter.of(wire_type(element).oid))
        return coerce(scope.context, array, types.ARRAY)
    try:
        elements = read_array(node.name)
    except ValueError:
        raise invalid(f"'{node.name[:200]}' is not a valid array", Condition.INVALID_TEXT) from None
    return apply("PARSE_JSON", scope, constant(Value(json.dumps(elements), types.TEXT)))
