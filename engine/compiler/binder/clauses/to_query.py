"""TO_QUERY, which binds a text as a subquery."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import TEXT
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.table_functions import TableCall, table_function
from snowpond.engine.compiler.conversions.rules import coerce
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.syntax.trees import stored_query


@table_function("TO_QUERY")
def to_query(call: TableCall) -> BoundRelation:
    context = call.context
    names = [node.this.name.upper() for node in call.node.expressions if isinstance(node, exp.Kwarg)]
    given = {
        name: context.constant(coerce(context, bind(node, call.scope), TEXT), "TO_QUERY")
        for name, node in call.nodes("SQL", *(name for name in names if name != "SQL"), required=1).items()
    }
    if None in given.values():
        raise unsupported("TO_QUERY with an argument that is NULL")

    def supplied(node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Placeholder):
            return node
        if node.name.upper() not in given:
            raise invalid(f"Bind variable :{node.name} not set.", Condition.UNDEFINED_PARAMETER)
        return exp.Literal.string(given[node.name.upper()])

    try:
        query = stored_query(given.pop("SQL"))
        if not isinstance(query, exp.Query):
            raise invalid("The text given to TO_QUERY must be a query", Condition.INVALID_ARGUMENT)
        return bind_query(query.transform(supplied), Scope(context))
    except SqlError as error:
        error.position = None  # it is in the text, not in the statement
        raise
