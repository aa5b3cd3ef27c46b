"""Typed facts on the nodes of a tree, for later passes that could not tell them from DuckDB's SQL.

    call = marked(sql.call("sum", price), Trait.FLOAT_SUM)
    has_mark(call, Trait.FLOAT_SUM)

The code that makes a node marks it. Marks survive `sql.replaced` and templates, and play no part in comparing trees.
The compiler's own are declared in `compiler/ir/marks.py`. Only this file may use sqlglot's `meta` on a bound tree.
"""

from typing import TypeVar

from sqlglot import exp

Mark = TypeVar("Mark")
_MARKS = "marks"


def marked(node: exp.Expr, mark: object) -> exp.Expr:
    """Adds the mark to `node`, which must be new: a tree may stand in several places."""
    node.meta[_MARKS] = (*node.meta.get(_MARKS, ()), mark)
    return node


def has_mark(node: exp.Expr, mark: object) -> bool:
    return mark in node.meta.get(_MARKS, ())


def find_mark(node: exp.Expr, kind: type[Mark]) -> Mark | None:
    for mark in node.meta.get(_MARKS, ()):
        if isinstance(mark, kind):
            return mark
    return None


def copy_marks(original: exp.Expr, copy: exp.Expr) -> None:
    copy.meta.update(original.meta)
