"""How often DuckDB evaluates each part of a tree, and the parts for which that matters.

A call is volatile if two evaluations may differ: RANDOM, UUID_STRING, NEXTVAL, a function in JavaScript.
`subexpressions` sees to it that each is evaluated once, and `repeats_volatile_call` checks that.
"""

from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.duck.marks import find_mark, marked

COSTLY_NODES = 48
"""About the size at which computing a tree again costs more than a lambda does."""
_ids = count()


class _AggregateCall:
    pass


class _VolatileCall(NamedTuple):
    id: int
    """Copies of one call share it."""
    may_repeat: bool


def volatile(call: exp.Expr, *, may_repeat: bool = False) -> exp.Expr:
    """Marks a new call as volatile. `may_repeat` exempts it from `repeats_volatile_call`."""
    return marked(call, _VolatileCall(next(_ids), may_repeat))


def is_volatile(tree: exp.Expr) -> bool:
    """Whether two evaluations may differ."""
    return any(map(is_volatile_call, tree.find_all(exp.Anonymous)))


def is_volatile_call(node: exp.Expr) -> bool:
    return _volatile_call(node) is not None


def is_costly(tree: exp.Expr, size: int = COSTLY_NODES) -> bool:
    """Whether it is worth a lambda to evaluate `tree` only once: it is large or volatile, or holds a query."""
    if isinstance(tree, exp.Column | exp.Literal):
        return False
    nodes = list(islice(evaluated_nodes(tree), size + 1))
    return len(nodes) > size or any(isinstance(node, exp.Select) or is_volatile_call(node) for node in nodes)


def as_aggregate(call: exp.Expr) -> exp.Expr:
    """Marks a new call, or the FILTER around it, as an aggregate."""
    return marked(call, _AggregateCall())


def is_aggregate(node: exp.Expr) -> bool:
    return isinstance(node, exp.Anonymous | exp.Filter) and find_mark(node, _AggregateCall) is not None


def is_quantified(node: exp.Expr) -> bool:
    """Whether this is a comparison with ALL or ANY of a query's rows."""
    return isinstance(node.args.get("expression"), exp.All | exp.Any)


def evaluated_parts(node: exp.Expr) -> Iterator[exp.Expr]:
    """The children of `node`. One that DuckDB itself copies, as it does `x` in `nullif(x, y)`, comes twice."""
    yield from node.iter_expressions()
    if isinstance(node, exp.Anonymous):
        if node.this == "nullif":
            yield node.expressions[0]
    elif (isinstance(node, exp.Case) and node.this) or is_quantified(node):
        yield node.this


def evaluated_nodes(tree: exp.Expr) -> Iterator[exp.Expr]:
    """`tree`, and its `evaluated_parts` at every depth."""
    pending = [tree]
    while pending:
        yield (node := pending.pop())
        pending.extend(evaluated_parts(node))


def repeats_volatile_call(tree: exp.Expr) -> bool:
    """Whether some SELECT in `tree` would evaluate one volatile call twice for the same row."""
    pending = [(tree, set[int]())] if is_volatile(tree) else []  # most are not, and sqlglot's own walk is quicker
    while pending:
        node, seen = pending.pop()
        if isinstance(node, exp.Select):
            seen = set()
        elif (call := _volatile_call(node)) and not call.may_repeat:
            if call.id in seen:
                return True
            seen.add(call.id)
        pending.extend((part, seen) for part in evaluated_parts(node))
    return False


def _volatile_call(node: exp.Expr) -> _VolatileCall | None:
    return find_mark(node, _VolatileCall) if isinstance(node, exp.Anonymous) else None
