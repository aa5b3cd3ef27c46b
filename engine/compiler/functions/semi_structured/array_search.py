"""Functions that compare the elements of arrays. To them, SQL NULL is equal to itself."""

from snowpond.engine.base.types import ARRAY, BIGINT, BOOLEAN, TEMPORAL_KINDS, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.conversions.variants.keys import equality_key
from snowpond.engine.compiler.conversions.variants.packing import to_element, to_variant
from snowpond.engine.compiler.conversions.variants.unpacking import elements_of
from snowpond.engine.compiler.functions.semi_structured.arrays import is_defined, rebuilt
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import each, lambda_, once, where


def sought(call: Call, value: BoundExpr) -> BoundExpr:
    """Snowflake wants strings, bytes, dates and times cast to VARIANT first."""
    if value.kind in (Kind.TEXT, Kind.BINARY, *TEMPORAL_KINDS):
        error = call.bad_types(value)
        error.hint = "Cast the value to VARIANT."
        raise error
    return value


@function("ARRAY_CONTAINS", sought, ARRAY)
def array_contains(call: Call, value: BoundExpr, array: BoundExpr) -> BoundExpr:
    def build(keys: sql.Tree, element: sql.Tree) -> sql.Tree:
        found = sql.call("list_contains", keys, equality_key(element))
        return sql.case([(is_defined(element), found), (found, sql.literal(True))])

    return BoundExpr(once(build, _keys(elements_of(array.tree)), to_element(call.context, value)), BOOLEAN)


@function("ARRAY_POSITION", sought, ARRAY)
def array_position(call: Call, value: BoundExpr, array: BoundExpr) -> BoundExpr:
    keys, key = _keys(elements_of(array.tree)), equality_key(to_element(call.context, value))
    return BoundExpr(sql.template("CAST(list_position($1, $2) - 1 AS BIGINT)", keys, key), BIGINT)


@function("ARRAYS_OVERLAP", ARRAY, ARRAY)
def arrays_overlap(call: Call, one: BoundExpr, other: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.call("list_has_any", *(_keys(elements_of(array.tree)) for array in (one, other))), BOOLEAN)


@function("ARRAY_REMOVE", ARRAY, sought)
def array_remove(call: Call, array: BoundExpr, value: BoundExpr) -> BoundExpr:
    def remove(items: sql.Tree, key: sql.Tree) -> sql.Tree:
        return where(items, lambda item: sql.template("$1 <> $2", equality_key(item), key))

    return rebuilt(array, remove, equality_key(to_variant(call.context, value)))


@function("ARRAY_DISTINCT", ARRAY)
def array_distinct(call: Call, array: BoundExpr) -> BoundExpr:
    def firsts(items: sql.Tree, keys: sql.Tree) -> sql.Tree:
        text = "list_filter($1, lambda e, place: list_position($2, list_extract($2, place)) = place)"
        return sql.template(text, items, keys)

    return rebuilt(array, lambda items: once(firsts, items, _keys(items)))


@function("ARRAY_EXCEPT, ARRAY_INTERSECTION", ARRAY, ARRAY)
def array_difference(call: Call, array: BoundExpr, other: BoundExpr) -> BoundExpr:
    """Arrays are bags: the nth copy of a value is in both if the other has n copies too."""
    comparison = "$1 > $2" if call.name == "ARRAY_EXCEPT" else "$1 <= $2"

    def choose(items: sql.Tree, keys: sql.Tree, other_keys: sql.Tree) -> sql.Tree:
        def is_kept(item: sql.Tree, place: sql.Tree) -> sql.Tree:
            key = sql.call("list_extract", keys, place)
            return sql.template(
                comparison, _copies(key, sql.call("list_slice", keys, 1, place)), _copies(key, other_keys)
            )

        return sql.call("list_filter", items, lambda_(is_kept, 2))

    return rebuilt(
        array, lambda items, others: once(choose, items, _keys(items), _keys(others)), elements_of(other.tree)
    )


def _keys(items: sql.Tree) -> sql.Tree:
    return each(items, equality_key)


def _copies(key: sql.Tree, keys: sql.Tree) -> sql.Tree:
    return sql.call("len", where(keys, lambda other: sql.template("$1 = $2", other, key)))
