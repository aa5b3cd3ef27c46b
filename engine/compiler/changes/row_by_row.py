"""The delta rules of the operators that take each row alone."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.compiler.changes.key_filter import KeyFilter
from snowpond.engine.compiler.changes.operator import (
    ID,
    Operator,
    SharedCtes,
    Side,
    identified,
    named,
    position,
)
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree


@dataclass(eq=False)
class RowByRow(Operator):
    """Each output row comes from one input row, so the touched rows are the operator applied to those of its input."""

    input: Operator

    @property
    def only_grows(self) -> bool:
        return self.input.only_grows

    @abstractmethod
    def over(self, rows: Tree, side: Side) -> Tree: ...

    def rows(self, side: Side) -> Tree:
        return self.over(self.input.rows(side), side)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        return self.over(self.input.touched(side, ctes), side)


@dataclass(eq=False)
class Project(RowByRow):
    outputs: Mapping[str, Tree]

    @property
    def columns(self) -> Sequence[str]:
        return list(self.outputs)

    def over(self, rows: Tree, side: Side) -> Tree:
        return sql.select([sql.column(ID), *named(self.outputs)], sql.aliased(rows, "l"))

    def rows_matching(self, side: Side, keys: KeyFilter) -> Tree:
        return self.over(self.input.rows_matching(side, keys.beneath(self.outputs)), side)

    def touched_ids(self, ctes: SharedCtes) -> Tree:
        return self.input.touched_ids(ctes)


@dataclass(eq=False)
class Filter(RowByRow):
    conditions: tuple[Tree, Tree]
    """For the old side and the new. They differ if they read the clock: rows then come and go as time passes."""

    @property
    def columns(self) -> Sequence[str]:
        return self.input.columns

    @property
    def only_grows(self) -> bool:
        return self.input.only_grows and not self.reads_clock

    @property
    def reads_clock(self) -> bool:
        return self.conditions[Side.OLD] is not self.conditions[Side.NEW]

    def over(self, rows: Tree, side: Side) -> Tree:
        return sql.select([exp.Star()], sql.aliased(rows, "l"), self.conditions[side])

    def rows_matching(self, side: Side, keys: KeyFilter) -> Tree:
        return self.over(self.input.rows_matching(side, keys), side)

    def touched_ids(self, ctes: SharedCtes) -> Tree:
        """A stored row passed the condition once, and may not pass it when its values are computed again."""
        return super().touched_ids(ctes) if self.reads_clock else self.input.touched_ids(ctes)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        touched = super()._touched(side, ctes)
        if not self.reads_clock:
            return touched
        crossing = sql.template(
            "SELECT * FROM $1 WHERE $2 IS NOT TRUE AND _id NOT IN (SELECT _id FROM $3)",
            sql.aliased(self.rows(side), "l"),
            self.conditions[1 - side],
            self.input.touched(side, ctes),
        )
        return sql.union_all(touched, crossing)


@dataclass(eq=False)
class Unnest(RowByRow):
    """FLATTEN and the like: a row for each member of some lists of one length."""

    lists: Sequence[str]

    @property
    def columns(self) -> Sequence[str]:
        return self.input.columns

    def over(self, rows: Tree, side: Side) -> Tree:
        places = sql.call("range", sql.call("len", sql.column(self.lists[0], "l")))
        values = {name: sql.column(name, "l") for name in self.columns}
        values |= {name: sql.call("unnest", values[name]) for name in self.lists}
        identity = sql.call("concat", sql.column(ID, "l"), "#", sql.call("unnest", places))
        return sql.select([sql.alias(identity, ID), *named(values)], sql.aliased(rows, "l"))


@dataclass(eq=False)
class Lateral(RowByRow):
    """A join to an item that reads only the row before it, such as a FLATTEN with an ON."""

    join: exp.Join
    outputs: Mapping[str, Tree]

    @property
    def columns(self) -> Sequence[str]:
        return [*self.input.columns, *self.outputs]

    def over(self, rows: Tree, side: Side) -> Tree:
        parent = sql.column(ID, "l")
        identity = sql.call("concat", parent, "#", position(list(self.outputs.values()), parent))
        items = [sql.alias(identity, ID), *map(sql.column, self.input.columns), *named(self.outputs)]
        return sql.select(items, sql.aliased(rows, "l"), joins=[self.join])


@dataclass(eq=False)
class UnionAll(Operator):
    branches: Sequence[Operator]

    @property
    def columns(self) -> Sequence[str]:
        return self.branches[0].columns

    @property
    def only_grows(self) -> bool:
        return all(branch.only_grows for branch in self.branches)

    def rows(self, side: Side) -> Tree:
        return self._of([branch.rows(side) for branch in self.branches])

    def rows_matching(self, side: Side, keys: KeyFilter) -> Tree:
        def of(branch: Operator) -> Tree:
            renamed = dict(zip(self.columns, map(sql.column, branch.columns), strict=True))
            return branch.rows_matching(side, keys.beneath(renamed))

        return self._of([of(branch) for branch in self.branches])

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        return self._of([branch.touched(side, ctes) for branch in self.branches])

    def touched_ids(self, ctes: SharedCtes) -> Tree:
        ids = (identified(_in_branch(index), (), each.touched_ids(ctes)) for index, each in enumerate(self.branches))
        return sql.union_all(*ids)

    def _of(self, parts: Sequence[Tree]) -> Tree:
        tagged = (
            identified(_in_branch(index), branch.columns, rows)
            for index, (branch, rows) in enumerate(zip(self.branches, parts, strict=True))
        )
        return sql.union_all(*tagged)


def _in_branch(index: int) -> Tree:
    return sql.call("concat", f"{index}:", sql.column(ID))
