"""Operators, and other syntax that stands for a call of a function."""

from collections.abc import Mapping, Sequence

from sqlglot import exp

from snowpond.engine.compiler.binder.calls import Call, apply, resolve_call
from snowpond.engine.compiler.binder.expressions import bind, expression_rule
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.syntax.trees import only

_LONGEST_PLAIN_CHAIN = 24
_OPERATORS: Mapping[type[exp.Expr], tuple[str, ...]] = {
    exp.Add: ("+", "this", "expression"),
    exp.Sub: ("-", "this", "expression"),
    exp.Mul: ("*", "this", "expression"),
    exp.Div: ("/", "this", "expression"),
    exp.Mod: ("%", "this", "expression"),
    exp.Neg: ("-", "this"),
    exp.DPipe: ("||", "this", "expression"),
    exp.RegexpLike: ("RLIKE", "this", "expression"),
    exp.Collate: ("COLLATE", "this", "expression"),
    exp.Extract: ("DATE_PART", "this", "expression"),
    exp.StrPosition: ("POSITION", "substr", "this", "position"),
    exp.Substring: ("SUBSTR", "this", "start", "length"),
    exp.Chr: ("CHR", "expressions"),
    exp.CurrentDate: ("CURRENT_DATE",),
    exp.CurrentTimestamp: ("CURRENT_TIMESTAMP",),
    exp.Localtime: ("CURRENT_TIME",),
    exp.CurrentUser: ("CURRENT_USER",),
    exp.CurrentRole: ("CURRENT_ROLE",),
}
"""Syntax that stands for a function: its name, and where the node has the arguments."""


@expression_rule(*_OPERATORS)
def bind_operator(node: exp.Expr, scope: Scope) -> BoundExpr:
    name, *keys = _OPERATORS[type(node)]
    only(node, *keys, "safe", "typed", "full_match", "clamp_position", "zero_start")
    if isinstance(node, exp.Add | exp.DPipe) and len(chain := _chain(node)) > _LONGEST_PLAIN_CHAIN:
        return _balanced(name, chain, scope)
    values = [node.args[key] for key in keys if node.args.get(key) is not None]
    return resolve_call(Call(name, scope, node), [part for v in values for part in (v if isinstance(v, list) else [v])])


def _chain(node: exp.Expr) -> list[exp.Expr]:
    """The operands of `a + b + c`."""
    operands, left = [], node
    while type(left) is type(node):
        operands.append(left.expression)
        left = left.this
    return [left, *reversed(operands)]


def _balanced(operator: str, operands: Sequence[exp.Expr], scope: Scope) -> BoundExpr:
    """A long chain of an associative operator, as a tree that is shallow enough for Python and DuckDB."""
    if len(operands) == 1:
        return bind(operands[0], scope)
    half = len(operands) // 2
    return apply(operator, scope, *(_balanced(operator, side, scope) for side in (operands[:half], operands[half:])))
