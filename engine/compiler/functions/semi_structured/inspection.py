"""What a VARIANT holds: TYPEOF, the IS_ and AS_ families, and conversions by name."""

from snowpond.engine.base import types
from snowpond.engine.base.types import BIGINT, BOOLEAN, TEXT, TYPES_BY_NAME, VARIANT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.conversions.variants.packing import JSON_NULL, to_variant
from snowpond.engine.compiler.conversions.variants.unpacking import type_of
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import once

_SELF_NAMED = ("ARRAY", "BINARY", "BOOLEAN", "DATE", "INTEGER", "OBJECT", "TIME", "VARCHAR")
_HOLDERS = {
    **{name: (name,) for name in (*_SELF_NAMED, *sorted(types.TIMESTAMP_KINDS))},
    "CHAR": ("VARCHAR",),
    "DECIMAL": ("INTEGER", "DECIMAL"),
    **dict.fromkeys(("DOUBLE", "REAL"), ("INTEGER", "DECIMAL", "DOUBLE")),
}
"""For each type, what TYPEOF says of the values that count as one."""
_OTHER_PREDICATES = {"DATE_VALUE": ("DATE",), "NULL_VALUE": ("NULL_VALUE",)}


def variant(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(to_variant(call.context, value), VARIANT)


@function("TO_VARIANT", ANY)
def as_variant(call: Call, value: BoundExpr) -> BoundExpr:
    return call.cast(value, VARIANT) if value.kind in types.STRUCTURED_KINDS else variant(call, value)


@function("TO_ARRAY, TO_OBJECT", ANY)
def to_container(call: Call, value: BoundExpr) -> BoundExpr:
    return call.cast(value, TYPES_BY_NAME[call.name.removeprefix("TO_")])


@function("TYPEOF", variant)
def typeof(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(once(type_of, value.tree), TEXT)


@function("STRIP_NULL_VALUE", variant)
def strip_null_value(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(once(lambda tree: sql.call("nullif", tree, JSON_NULL), value.tree), VARIANT)


@function(", ".join(f"IS_{name}" for name in _HOLDERS | _OTHER_PREDICATES), variant)
def is_of_type(call: Call, value: BoundExpr) -> BoundExpr:
    holders = (_HOLDERS | _OTHER_PREDICATES)[call.name.removeprefix("IS_")]
    return BoundExpr(once(lambda tree: _is_one_of(tree, holders), value.tree), BOOLEAN)


@function(", ".join(f"AS_{name}" for name in _HOLDERS if name != "DECIMAL"), variant)
def as_type(call: Call, value: BoundExpr) -> BoundExpr:
    name = call.name.removeprefix("AS_")
    return call.cast(_only(value, _HOLDERS[name]), TYPES_BY_NAME[name].unbounded())


@function("AS_DECIMAL, AS_NUMBER", variant, BIGINT)
def as_decimal(call: Call, value: BoundExpr, *sizes: BoundExpr) -> BoundExpr:
    target = types.named_type("NUMBER", [call.constant(size) or 0 for size in sizes])
    return call.cast(_only(value, _HOLDERS["DECIMAL"]), target)


def _only(value: BoundExpr, holders: tuple[str, ...]) -> BoundExpr:
    return BoundExpr(once(lambda tree: sql.case([(_is_one_of(tree, holders), tree)]), value.tree), VARIANT)


def _is_one_of(tree: sql.Tree, holders: tuple[str, ...]) -> sql.Tree:
    return sql.template("$1 IN ($2)", type_of(tree), [sql.literal(str(name)) for name in holders])
