"""What every delta rule shares. There is one rule, a class, for each relational operator.

Every row has an id that it keeps from version to version. An operator can give all of its `rows` on the old or the new
side, and the few that a change has `touched`. One guarantee makes the rules compose: the touched ids include every row
that came, went or changed, and a touched id is listed on each side that it exists on.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from enum import IntEnum
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.base.data import dataclass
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
class Workings:
    """Touched rows are computed once each, as common table expressions. Otherwise the SQL would grow exponentially."""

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
    """Its queries yield `ID` and then its columns."""

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]: ...

    @property
    def only_grows(self) -> bool:
        """Whether adding rows to its tables can do nothing but add rows to it."""
        return False

    @abstractmethod
    def rows(self, side: Side) -> Tree: ...

    @abstractmethod
    def _touched(self, side: Side, workings: Workings) -> Tree: ...

    def touched(self, side: Side, workings: Workings) -> Tree:
        return workings.shared((self, side), lambda: self._touched(side, workings))

    def touched_ids(self, workings: Workings) -> Tree:
        """Touched ids, with at least those of the old side. That is enough for whoever has stored the old rows."""
        return sql.select([sql.column(ID)], self.touched(Side.OLD, workings))


def named(outputs: Mapping[str, Tree]) -> list[Tree]:
    return [sql.alias(tree, name) for name, tree in outputs.items()]


def identified(identity: Tree, columns: Sequence[str], rows: Tree) -> Tree:
    return sql.select([sql.alias(identity, ID), *map(sql.column, columns)], sql.aliased(rows, "l"))


def position(values: Sequence[Tree], *within: Tree) -> Tree:
    """Numbers rows by their values, so that it comes out the same each time."""
    order = exp.Order(expressions=[exp.Ordered(this=value) for value in values]) if values else None
    return exp.Window(this=sql.call("row_number"), partition_by=list(within), order=order)


def every_row(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"))


def no_row(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"), exp.false())


def both_sides(operator: Operator, workings: Workings) -> Tree:
    return sql.union_all(*(every_row(operator.touched(side, workings)) for side in Side))


def either(one: Tree, other: Tree) -> Tree:
    return sql.template("SELECT DISTINCT ON (_id) * FROM $1", sql.aliased(sql.union_all(one, other), "l"))


def semi_join(rows: Tree, others: Tree, on: Tree) -> Tree:
    join = exp.Join(this=sql.aliased(others, "r"), on=on, kind="SEMI")
    return sql.select([exp.Star()], sql.aliased(rows, "l"), joins=[join])
