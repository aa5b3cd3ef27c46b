"""The distances between vectors, and VECTOR_TRUNCATE."""

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, FLOAT, Kind, vector_type
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, function
from snowpond.engine.compiler.conversions.rules import common_type
from snowpond.engine.compiler.conversions.vectors import numbers_of, vector_of
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import once

_MEASURES = {
    "VECTOR_INNER_PRODUCT": "list_inner_product($1, $2)",
    "VECTOR_L2_DISTANCE": "list_distance($1, $2)",
    "VECTOR_L1_DISTANCE": """list_sum(list_transform(list_zip($1, $2),
        lambda pair: abs(struct_extract(pair, 1) - struct_extract(pair, 2))))""",
    "VECTOR_COSINE_SIMILARITY": """list_inner_product($1, $2)
        / coalesce(nullif(sqrt(list_inner_product($1, $1) * list_inner_product($2, $2)), 0), CAST('nan' AS DOUBLE))""",
}


@function(", ".join(_MEASURES), ANY)
def measure(call: Call, one: BoundExpr, other: BoundExpr) -> BoundExpr:
    if (type_ := common_type([one.type, other.type])).kind is not Kind.VECTOR:
        raise call.bad_types(one, other)
    lists = (numbers_of(call.cast(vector, type_)) for vector in (one, other))
    text = f"CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL THEN {_MEASURES[call.name]} END"
    return BoundExpr(once(lambda *lists: sql.template(text, *lists), *lists), FLOAT)


@function("VECTOR_TRUNCATE, VECTOR_TRUNC", ANY, BIGINT)
def truncate(call: Call, vector: BoundExpr, dimension: BoundExpr) -> BoundExpr:
    if vector.kind is not Kind.VECTOR:
        raise call.bad_types(vector, dimension)
    size = call.constant(dimension) or 0
    if size > vector.type.precision:
        raise invalid(f"{call.name} cannot make a {vector.type} longer", Condition.INVALID_ARGUMENT)
    type_ = vector_type(vector.type.element, size)
    return BoundExpr(vector_of(sql.call("list_slice", numbers_of(vector), 1, size), type_, None), type_)
