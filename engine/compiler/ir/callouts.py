"""Calls that leave DuckDB for a function's body, in a bound tree.

Each is volatile to DuckDB and has the session as a parameter, whatever the function does.
"""

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import volatile

_IMMUTABLE = "calls an immutable function"


def as_callout(call: sql.Tree, *, is_immutable: bool) -> sql.Tree:
    """The last argument of `call` must hold those of the function."""
    call.meta[_IMMUTABLE] = is_immutable
    return volatile(call, may_repeat=True)  # users' functions are VOLATILE by default, and few vary


def without_callouts(tree: sql.Tree, *, volatile_too: bool) -> sql.Tree:
    """`tree` with their arguments in their place, so as to ask what else in it may vary."""

    def arguments(node: sql.Tree) -> sql.Tree | None:
        if _IMMUTABLE in node.meta and (volatile_too or node.meta[_IMMUTABLE]):
            return sql.replaced(node.expressions[-1], arguments)
        return None

    has_any = any(_IMMUTABLE in node.meta for node in tree.find_all(exp.Anonymous))
    return sql.replaced(tree, arguments) if has_any else tree
