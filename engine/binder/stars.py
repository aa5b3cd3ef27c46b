"""`*` and `t.*`."""

from sqlglot import exp

from snowpond.engine.binder.scope import Entry, Scope
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.trees import only


def is_star(node: exp.Expr) -> bool:
    return isinstance(node, exp.Star) or (isinstance(node, exp.Column) and isinstance(node.this, exp.Star))


def expand_star(node: exp.Expr, scope: Scope) -> list[Entry]:
    if isinstance(node, exp.Column):
        star, entries = node.this, scope.source([Ident.of(part) for part in node.parts[:-1]]).entries
    else:
        star, entries = node, scope.columns
    only(star)
    return [entry for entry in entries if not entry.hidden]
