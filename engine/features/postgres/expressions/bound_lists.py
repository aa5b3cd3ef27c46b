"""Refuses `x IN ($1)` for a list of strings, which would find no rows.

psycopg sends `['a', 'b']` as the text `{a,b}` without a type, so only the value shows that it is a list. A list of one
cannot be told from a string in braces, such as a GUID, and is left as that.
"""

from contextlib import suppress

from sqlglot import exp

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import BOOLEAN, Kind
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.predicates import compare, row_of
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.features.postgres.values.text import read_array


@expression_rule(exp.In, special_case=True)
def bind_in_bound_text(node: exp.In, scope: Scope) -> BoundExpr | None:
    context = scope.context
    match node.expressions:
        case [exp.Placeholder() | exp.Parameter() as only] if (
            context.dialect is Dialect.POSTGRES and context.binds.dollars
        ):
            given = bind(only, scope)
        case _:
            return None
    if given.kind is not Kind.TEXT or (compute := given.compute) is None:
        return None
    checked = context.parameter(given.type, lambda session, binds: _unless_list(compute(session, binds)))
    return BoundExpr(compare(exp.EQ, row_of(node.this, scope), [checked], scope), BOOLEAN)


def _unless_list(text: object) -> object:
    with suppress(ValueError):
        if isinstance(text, str) and len(read_array(text)) > 1:
            hint = "Write x = ANY($1) for a list, or x = $1 for a string that only looks like one."
            raise SqlError(
                "A list that is bound to IN ($1) is one value, and would match nothing",
                Condition.TYPE_MISMATCH,
                hint=hint,
            )
    return text
