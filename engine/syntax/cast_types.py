"""The target type of a cast, which `passes.quote_compound_type` may have kept from sqlglot."""

from sqlglot import exp

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import SqlType, Value
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import data_type


class _NoValues:
    dialect = Dialect.SNOWFLAKE

    def bound(self, key: str | int) -> Value:
        raise invalid("A data type cannot depend on a variable", Condition.SYNTAX)

    def variable(self, name: str) -> Value:
        return self.bound(name)


def cast_type(node: exp.Expr) -> SqlType:
    match node.expressions:
        case [exp.DataTypeParam(this=exp.Literal(is_string=True) as written)]:
            reader = Reader(written.name, _NoValues())
        case _:
            return data_type(node)
    try:
        type_ = reader.data_type()
        reader.end()
    except SqlError as error:
        error.position = None  # it is in the type's text, not in the statement
        raise
    return type_
