"""DYNAMIC_TABLE_REFRESH_BOUNDARY(x) reads x as it stands. A refresh does not take x, or what is under it, along."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_source, special_source
from snowpond.engine.duck.sql import Tree
from snowpond.engine.syntax.trees import call_name

_BOUNDARY = "DYNAMIC_TABLE_REFRESH_BOUNDARY"


def unwrapped(node: exp.Expr) -> exp.Table | None:
    """The item of FROM without its boundary, if it has one."""
    if not (isinstance(node, exp.Table) and isinstance(node.this, exp.Anonymous) and call_name(node.this) == _BOUNDARY):
        return None
    match node.this.expressions:
        case [exp.Column() as name]:
            parts = {"this": name.this, "db": name.args.get("table"), "catalog": name.args.get("db")}
            return exp.Table(**{**node.copy().args, **{key: part and part.copy() for key, part in parts.items()}})
    raise invalid(f"{_BOUNDARY} takes the name of a table or view", Condition.INVALID_ARGUMENT)


@special_source
def add_behind_boundary(node: exp.Expr, scope: Scope) -> Tree | None:
    if (table := unwrapped(node)) is None:
        return None
    if not table.db and any(table.name.upper() == name.upper() for each in scope.chain() for name in each.tables):
        raise unsupported(f"{_BOUNDARY} around a common table expression")
    return add_source(table, scope)
