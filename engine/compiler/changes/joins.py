"""The delta rules of joins."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.compiler.changes.key_filter import KeyFilter
from snowpond.engine.compiler.changes.operator import (
    ID,
    Operator,
    SharedCtes,
    Side,
    both_sides,
    either,
    every_row,
    semi_join,
)
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree


@dataclass(eq=False)
class Join(Operator):
    """An inner join. A pair is touched if either of its rows is."""

    left: Operator
    right: Operator
    on: Tree

    @property
    def columns(self) -> Sequence[str]:
        return [*self.left.columns, *self.right.columns]

    @property
    def only_grows(self) -> bool:
        return self.left.only_grows and self.right.only_grows

    def rows(self, side: Side) -> Tree:
        return self._pairs(self.left.rows(side), self.right.rows(side))

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        left, right = self.left.touched(side, ctes), self.right.touched(side, ctes)
        return either(
            self._pairs(left, self._candidates(self.right, side, left)),
            self._pairs(self._candidates(self.left, side, right), right),
        )

    def _candidates(self, operator: Operator, side: Side, others: Tree) -> Tree:
        """At least those rows of one input that join with `others`, which are rows of the other input."""
        return operator.rows_matching(side, KeyFilter.of_join(self.on, operator.columns, others))

    def _pairs(self, left: Tree, right: Tree, outer: str | None = None, where: Tree | None = None) -> Tree:
        identity = sql.call("concat", "(", sql.column(ID, "l"), ",", sql.column(ID, "r"), ")")
        join = exp.Join(this=sql.aliased(right, "r"), on=self.on, side=outer)
        items = [sql.alias(identity, ID), *map(sql.column, self.columns)]
        return sql.select(items, sql.aliased(left, "l"), where, joins=[join])


@dataclass(eq=False)
class OuterJoin(Join):
    """A row of a preserved side is joined again if it, or a row that it matches or matched, was touched."""

    only_grows = False

    outer: str
    """LEFT or FULL."""

    def rows(self, side: Side) -> Tree:
        return self._pairs(self.left.rows(side), self.right.rows(side), self.outer)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        left = self._affected(self.left, self.right, side, ctes)
        from_left = self._pairs(left, self._candidates(self.right, side, left), "LEFT")
        if self.outer == "LEFT":
            return from_left
        right, unmatched = self._affected(self.right, self.left, side, ctes), sql.template("l._id IS NULL")
        return sql.union_all(
            from_left, self._pairs(self._candidates(self.left, side, right), right, "RIGHT", unmatched)
        )

    def _affected(self, kept: Operator, other: Operator, side: Side, ctes: SharedCtes) -> Tree:
        def query() -> Tree:
            touched = both_sides(other, ctes)
            matching = semi_join(self._candidates(kept, side, touched), touched, self.on)
            return either(every_row(kept.touched(side, ctes)), matching)

        return ctes.shared((self, kept, side), query)
