"""Conversions to and from VECTOR, which is held as a JSON array of 32-bit numbers, each in its shortest digits."""

from snowpond.engine.base.errors import Condition
from snowpond.engine.base.types import FLOAT, Kind, SqlType
from snowpond.engine.compiler.conversions.rules import conversion
from snowpond.engine.compiler.conversions.variants.packing import array_of, to_variant
from snowpond.engine.compiler.conversions.variants.unpacking import as_double, elements_of
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import each, let, once

_AS_32_BITS = {
    Kind.FLOAT: "CASE WHEN isfinite($1) THEN TRY_CAST($1 AS FLOAT) END",
    Kind.NUMBER: "CASE WHEN $1 = trunc($1) THEN TRY_CAST($1 AS INTEGER) END",
}


def numbers_of(vector: BoundExpr) -> sql.Tree:
    """A DuckDB list of doubles."""
    exact = "FLOAT" if vector.type.element.kind is Kind.FLOAT else "INTEGER"
    return sql.template(f"CAST(CAST(CAST($1 AS VARCHAR) AS {exact}[]) AS DOUBLE[])", vector.tree)


def vector_of(numbers: sql.Tree, target: SqlType, failure: sql.Tree | None) -> sql.Tree:
    """From a list of doubles. It is `failure` unless they fit the type, in number and in value."""
    narrowed = each(numbers, lambda number: sql.template(_AS_32_BITS[target.element.kind], number))
    text = """CASE WHEN len($1) = $2 AND list_count($1) = $2 THEN CAST(replace(CAST($1 AS VARCHAR), ' ', '') AS JSON)
        WHEN $1 IS NOT NULL THEN $3 END"""
    return once(lambda items: sql.template(text, items, target.precision, failure), narrowed)


@conversion({Kind.VARIANT, Kind.ARRAY, Kind.STRUCTURED_ARRAY}, {Kind.VECTOR})
def to_vector(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    message = f"Array-like value being cast to a {target} has incorrect dimension, or an element of another type"
    failure = None if trying else sql.fail(Condition.INVALID_VARIANT_CAST, message)

    def build(array: sql.Tree) -> sql.Tree:
        vector = vector_of(each(elements_of(array), as_double), target, failure)
        return sql.template("CASE WHEN CAST($1 AS VARCHAR) <> 'null' THEN $2 END", array, vector)

    return let(build, value.tree)


@conversion({Kind.VECTOR}, {Kind.ARRAY})
def to_array(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    if value.type.element.kind is Kind.NUMBER:
        return value.tree
    return array_of(each(numbers_of(value), lambda number: to_variant(context, BoundExpr(number, FLOAT))))
