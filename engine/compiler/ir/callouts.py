"""Calls that leave DuckDB for a function's body, in a bound tree.

Each is volatile to DuckDB and has the session as a parameter, whatever the function does.
"""

from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import volatile
from snowpond.engine.duck.marks import find_mark, marked


@dataclass(frozen=True)
class _Callout:
    is_immutable: bool


def as_callout(call: sql.Tree, *, is_immutable: bool) -> sql.Tree:
    """The last argument of `call` must hold those of the function."""
    marked(call, _Callout(is_immutable))
    return volatile(call, may_repeat=True)  # users' functions are VOLATILE by default, and few vary


def without_callouts(tree: sql.Tree, *, volatile_too: bool) -> sql.Tree:
    """`tree` with their arguments in their place, so as to ask what else in it may vary."""

    def arguments(node: sql.Tree) -> sql.Tree | None:
        if (callout := find_mark(node, _Callout)) and (volatile_too or callout.is_immutable):
            return sql.replaced(node.expressions[-1], arguments)
        return None

    has_any = any(find_mark(node, _Callout) for node in tree.find_all(exp.Anonymous))
    return sql.replaced(tree, arguments) if has_any else tree
