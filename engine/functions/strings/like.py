"""LIKE and ILIKE, with ANY, ALL and ESCAPE."""

from sqlglot import exp

from snowpond.engine.binder.calls import Call, apply
from snowpond.engine.binder.expressions import bind, binds
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid, unsupported
from snowpond.engine.functions.table import function
from snowpond.engine.syntax.trees import only
from snowpond.engine.types import BOOLEAN, TEXT


@function("LIKE, ILIKE", TEXT)
def like(call: Call, subject: Typed, pattern: Typed, escape: Typed | None = None) -> Typed:
    character = escape and call.constant(escape)
    if character is None:
        return Typed(sql.template(f"$1 {call.name} $2", subject.tree, pattern.tree), BOOLEAN)
    if len(character) != 1:
        raise invalid(f"Invalid value ['{character}'] for parameter 'escape'", State.INVALID_ARGUMENT)
    return Typed(sql.call(f"{call.name.lower()}_escape", subject.tree, pattern.tree, character), BOOLEAN)


@binds(exp.Like, exp.ILike, exp.Escape)
def bind_like(node: exp.Expr, scope: Scope) -> Typed | None:
    escape = [bind(node.expression, scope)] if isinstance(node, exp.Escape) else []
    node = node.this if escape else node
    if not isinstance(node, exp.Like | exp.ILike):
        return None
    only(node, "this", "expression", "negate")
    if node.args.get("negate") and isinstance(node.expression, exp.Any | exp.All):
        raise unsupported("NOT LIKE with ANY or ALL", "Put NOT before the whole condition.")
    subject = bind(node.this, scope)
    tests = [apply(node.key.upper(), scope, subject, pattern, *escape).tree for pattern in _patterns(node.expression)]
    tree = sql.all_of(tests) if isinstance(node.expression, exp.All) else sql.any_of(tests)
    return Typed(exp.Not(this=sql.operand(tree)) if node.args.get("negate") else tree, BOOLEAN)


def _patterns(node: exp.Expr) -> list[exp.Expr]:
    if not isinstance(node, exp.Any | exp.All):
        return [node]
    if isinstance(node.this, exp.Query):
        raise unsupported("LIKE ANY or LIKE ALL with a subquery")
    return node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this]
