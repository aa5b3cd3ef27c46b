"""Binds an expression. Each kind of node has a rule under `@binds`, and a node that has none is refused by name."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from sqlglot import exp

from snowpond.engine.base import rule_order
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import SqlError, unsupported
from snowpond.engine.base.rule_order import RuleChain
from snowpond.engine.base.types import BOOLEAN, JSON_KINDS
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import coerce
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import position_of, spelling

Rule = TypeVar("Rule", bound=Callable[[Any, Scope], Typed | None])
_RULES: defaultdict[type[exp.Expr], RuleChain[Callable[[Any, Scope], Typed | None]]] = defaultdict(
    lambda: RuleChain(rule_order.SPECIAL_EXPRESSIONS)
)


def binds(*node_types: type[exp.Expr], special_case: bool = False) -> Callable[[Rule], Rule]:
    """A `special_case` is tried before the node's general rule, and may return None: see `rule_order`."""

    def register(rule: Rule) -> Rule:
        for node_type in node_types:
            chain = _RULES[node_type]
            (chain.add if special_case else chain.set_general)(rule)
        return rule

    return register


def bind(node: exp.Expr, scope: Scope) -> Typed:
    try:
        for rule in _RULES.get(type(node), ()):
            if value := rule(node, scope):
                return _kept_whole(value) if scope.matches_expressions else value
        raise unsupported(f"The expression {spelling(node)[:80]}")
    except SqlError as error:
        if error.position is None and not scope.context.definitions:
            error.at(position_of(node))
        raise


def condition(node: exp.Expr, scope: Scope) -> sql.Tree:
    return coerce(scope.context, bind(node, scope), BOOLEAN).tree


def _kept_whole(value: Typed) -> Typed:
    """A path is fused with what is done to it, unless it is in parentheses. Then `v:a::INT` still holds `v:a`."""
    is_path = value.kind in JSON_KINDS and isinstance(value.tree, exp.Anonymous)
    return replace(value, tree=exp.Paren(this=value.tree)) if is_path else value
