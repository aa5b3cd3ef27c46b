"""The delta rules of joins."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.data import dataclass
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
        return either(
            self._pairs(self.left.touched(side, ctes), self.right.rows(side)),
            self._pairs(self.left.rows(side), self.right.touched(side, ctes)),
        )

    def _pairs(self, left: Tree, right: Tree, outer: str | None = None, where: Tree | None = None) -> Tree:
        identity = sql.call("concat", "(", sql.column(ID, "l"), ",", sql.column(ID, "r"), ")")
        join = exp.Join(this=sql.aliased(right, "r"), on=self.on, side=outer)
        items = [sql.alias(identity, ID), *map(sql.column, self.columns)]
        return sql.select(items, sql.aliased(left, "l"), where, joins=[join])


@dataclass(eq=False)
class OuterJoin(Join):
    """A kept row is joined anew if it, or a row that it matches or matched, was touched."""

    only_grows = False

    outer: str
    """LEFT or FULL."""

    def rows(self, side: Side) -> Tree:
        return self._pairs(self.left.rows(side), self.right.rows(side), self.outer)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        from_left = self._pairs(self._affected(self.left, self.right, side, ctes), self.right.rows(side), "LEFT")
        if self.outer == "LEFT":
            return from_left
        affected, unmatched = self._affected(self.right, self.left, side, ctes), sql.template("l._id IS NULL")
        return sql.union_all(from_left, self._pairs(self.left.rows(side), affected, "RIGHT", unmatched))

    def _affected(self, kept: Operator, other: Operator, side: Side, ctes: SharedCtes) -> Tree:
        matching = semi_join(kept.rows(side), both_sides(other, ctes), self.on)
        return either(every_row(kept.touched(side, ctes)), matching)
