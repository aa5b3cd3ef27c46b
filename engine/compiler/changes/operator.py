"""What every delta rule shares. There is one rule, a class, for each relational operator.

Every row has an id that it keeps from version to version. An operator can give all of its `rows` on the old or the new
side, and the few that a change has `touched`. One guarantee makes the rules compose: the touched ids include every row
that came, went or changed, and a touched id is listed on each side that it exists on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.compiler.changes.key_filter import KeyFilter
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree

ID = "_id"


class Side(IntEnum):
    OLD = 0
    NEW = 1


class Span(NamedTuple):
    """Two versions of a table."""

    old: Tree
    new: Tree


@dataclass
class SharedCtes:
    """The common table expressions of one statement. Written out at each use, touched rows would grow exponentially."""

    unique: Callable[[str], str]
    _definitions: list[exp.CTE] = field(default_factory=list)
    _names: dict[object, str] = field(default_factory=dict)

    def shared(self, key: object, query: Callable[[], Tree]) -> Tree:
        if key not in self._names:
            tree, self._names[key] = query(), self.unique("d")
            label = exp.TableAlias(this=sql.name(self._names[key]))
            self._definitions.append(exp.CTE(this=tree, alias=label, materialized=True))
        return sql.table(self._names[key])

    def around(self, query: Tree) -> Tree:
        if not self._definitions:
            return query
        return sql.select([exp.Star()], exp.Subquery(this=query), with_=exp.With(expressions=list(self._definitions)))


@dataclass(eq=False)
class Operator(ABC):
    """A relational operator with its delta rule. Each query that it makes yields `ID` and then its `columns`."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]: ...

    @property
    def only_grows(self) -> bool:
        """Whether adding rows to its tables can do nothing but add rows to it."""
        return False

    @abstractmethod
    def rows(self, side: Side) -> Tree: ...

    def rows_matching(self, side: Side, keys: KeyFilter) -> Tree:
        """At least those of `rows` that pass the filter."""
        return self.rows(side)

    @abstractmethod
    def _touched(self, side: Side, ctes: SharedCtes) -> Tree: ...

    def touched(self, side: Side, ctes: SharedCtes) -> Tree:
        return ctes.shared((self, side), lambda: self._touched(side, ctes))

    def touched_ids(self, ctes: SharedCtes) -> Tree:
        """At least the touched ids of the old side, which is all that a reader who has stored the old rows needs."""
        return sql.select([sql.column(ID)], self.touched(Side.OLD, ctes))


def named(outputs: Mapping[str, Tree]) -> list[Tree]:
    return [sql.alias(tree, name) for name, tree in outputs.items()]


def identified(identity: Tree, columns: Sequence[str], rows: Tree) -> Tree:
    return sql.select([sql.alias(identity, ID), *map(sql.column, columns)], sql.aliased(rows, "l"))


def position(values: Sequence[Tree], *within: Tree) -> Tree:
    """A row number that depends only on the rows' values, and so is the same each time."""
    order = exp.Order(expressions=[exp.Ordered(this=value) for value in values]) if values else None
    return exp.Window(this=sql.call("row_number"), partition_by=list(within), order=order)


def every_row(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"))


def no_row(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"), exp.false())


def both_sides(operator: Operator, ctes: SharedCtes) -> Tree:
    return sql.union_all(*(every_row(operator.touched(side, ctes)) for side in Side))


def either(one: Tree, other: Tree) -> Tree:
    return sql.template("SELECT DISTINCT ON (_id) * FROM $1", sql.aliased(sql.union_all(one, other), "l"))


def semi_join(rows: Tree, others: Tree, on: Tree) -> Tree:
    join = exp.Join(this=sql.aliased(others, "r"), on=on, kind="SEMI")
    return sql.select([exp.Star()], sql.aliased(rows, "l"), joins=[join])
