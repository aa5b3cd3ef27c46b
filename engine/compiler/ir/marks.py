"""Typed facts about the nodes of a bound tree, for later passes that cannot tell them from DuckDB's SQL.

A mark is put on a node by the code that makes it. It survives `sql.replaced`, and plays no part in comparing trees.
"""

from enum import Enum, auto

from snowpond.engine.duck.sql import Tree


class Trait(Enum):
    FLOAT_SUM = auto()
    """A sum whose rounding depends on the order of its rows, unlike that of a NUMBER."""


def with_trait(node: Tree, trait: Trait) -> Tree:
    node.meta[trait.name] = trait
    return node


def has_trait(node: Tree, trait: Trait) -> bool:
    return trait.name in node.meta
