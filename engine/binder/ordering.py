"""ORDER BY, wherever it stands."""

from collections.abc import Callable

from sqlglot import exp

from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.comparing import comparable
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import only


def sort_keys(order: exp.Order, scope: Scope, resolve: Callable[[exp.Expr, Scope], Typed] = bind) -> list[sql.Tree]:
    only(order, "this", "expressions")
    return [sort_key(resolve(item.this, scope), item, scope) for item in order.expressions]


def sort_key(value: Typed, item: exp.Expr, scope: Scope) -> sql.Tree:
    """sqlglot has already settled where NULL goes, by Snowflake's rule that it is the largest value."""
    only(item, "this", "desc", "nulls_first")
    [key] = comparable(scope.context, [value], ordered=True)
    if value.is_literal:  # DuckDB would read a bare number as a position
        key = sql.cast(key, value.type)
    return exp.Ordered(this=key, desc=bool(item.args.get("desc")), nulls_first=bool(item.args.get("nulls_first")))
