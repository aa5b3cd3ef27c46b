"""The spread operator: `** array` stands for the elements of a constant array."""

import json
from collections.abc import Iterable, Iterator
from decimal import Decimal

from sqlglot import exp

from snowpond.engine.base.errors import unsupported
from snowpond.engine.base.types import ARRAY
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import coerce
from snowpond.engine.duck.tags import plain_json


def spread(nodes: Iterable[exp.Expr], scope: Scope) -> Iterator[exp.Expr]:
    for node in nodes:
        if not isinstance(node, exp.Mul) or not isinstance(node.this, exp.Star):  # as sqlglot reads `** array`
            yield node
        elif isinstance(node.expression, exp.Array):
            yield from node.expression.expressions
        else:
            stored = scope.context.constant(
                coerce(scope.context, bind(node.expression, scope), ARRAY), "The spread operator"
            )
            yield from map(_as_literal, json.loads(plain_json(stored or "[]"), parse_float=Decimal))


def _as_literal(element: object) -> exp.Expr:
    if isinstance(element, list | dict):
        raise unsupported("The spread operator on a computed array of arrays or objects")
    return exp.Literal.number(element) if isinstance(element, Decimal) else exp.convert(element)
