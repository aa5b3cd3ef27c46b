"""The bodies of policies in a bound tree.

A policy decides as of now, whatever version of the rows it is applied to. So Time Travel leaves the tables in a body
alone, and to the delta rules a body is a function of its row.
"""

from collections.abc import Iterator
from enum import Enum, auto

from sqlglot import exp

from snowpond.engine.duck import sql
from snowpond.engine.duck.marks import has_mark, marked
from snowpond.engine.duck.trees import remember_correlation


class _PolicyBody(Enum):
    MARK = auto()


def as_policy_body(tree: sql.Tree) -> sql.Tree:
    remember_correlation(tree)  # the delta rules rename the columns that it reads
    return marked(exp.Paren(this=tree), _PolicyBody.MARK)


def is_policy_body(node: sql.Tree) -> bool:
    return isinstance(node, exp.Paren) and has_mark(node, _PolicyBody.MARK)


def outside_policies(tree: sql.Tree) -> Iterator[sql.Tree]:
    """The nodes of `tree`, but for those within a policy's body."""
    return tree.walk(prune=is_policy_body)
