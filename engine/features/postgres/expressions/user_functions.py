"""Snowflake lacks the functions below, so a user may define one of the same name, which then hides PostgreSQL's."""

from sqlglot import exp

from snowpond.engine.compiler.binder.calls import USER_FUNCTIONS, qualified_call_name
from snowpond.engine.compiler.binder.expressions import expression_rule
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.features.routines.defining import FUNCTIONS_OF_OTHER_DIALECTS
from snowpond.engine.syntax.trees import call_name

FUNCTIONS_OF_OTHER_DIALECTS.update(
    {"BOOL_AND", "BOOL_OR", "NOW", "STRING_AGG"},
    {"CURRENT_SETTING", "PG_ADVISORY_UNLOCK_ALL", "PG_BACKEND_PID", "SET_CONFIG", "VERSION"},
)


@expression_rule(exp.Anonymous, special_case=True)
def bind_namesake_of_postgres_function(node: exp.Anonymous, scope: Scope) -> BoundExpr | None:
    if call_name(node) not in FUNCTIONS_OF_OTHER_DIALECTS:
        return None
    name = qualified_call_name(node, scope)
    return next(filter(None, (resolve(name, node, scope) for resolve in USER_FUNCTIONS)), None)
