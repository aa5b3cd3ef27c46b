"""`ARRAY[...]::type[]` and `array[1:3]`."""

from sqlglot import exp

from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.syntax.trees import data_type


@expression_rule(exp.Cast, special_case=True)
def bind_typed_array(node: exp.Cast, scope: Scope) -> BoundExpr | None:
    """Only its `values` tell sqlglot's `INT[]` from Snowflake's structured `ARRAY(INT)`."""
    match node.this, node.args["to"]:
        case exp.Array() as array, exp.DataType(this=exp.DType.ARRAY, args={"expressions": [element], "values": None}):
            scope.context.allow_postgres("A cast to an array type")
            items = (cast(scope.context, bind(item, scope), data_type(element)) for item in array.expressions)
            return apply("ARRAY_CONSTRUCT", scope, *items)
    return None


@expression_rule(exp.Bracket, special_case=True)
def bind_slice(node: exp.Bracket, scope: Scope) -> BoundExpr | None:
    """It counts from 1, and includes its end. sqlglot reads `1:3` as a path into the number 1."""
    match node.expressions:
        case [exp.JSONExtract(this=first, expression=exp.JSONPath(expressions=[_, last]))] if (
            first.is_int and last.name.isdecimal()
        ):
            scope.context.allow_postgres("A slice of an array")
            return apply("ARRAY_SLICE", scope, node.this, literal(max(first.to_py() - 1, 0)), literal(int(last.name)))
    return None
