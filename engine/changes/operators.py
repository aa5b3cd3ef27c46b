"""The delta rules, one class for each relational operator.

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

from snowpond.engine.catalog.objects import Table
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.storage import layout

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

    @abstractmethod
    def rows(self, side: Side) -> Tree: ...

    @abstractmethod
    def _touched(self, side: Side, workings: Workings) -> Tree: ...

    def touched(self, side: Side, workings: Workings) -> Tree:
        return workings.shared((self, side), lambda: self._touched(side, workings))

    def touched_ids(self, workings: Workings) -> Tree:
        """Touched ids, with at least those of the old side. That is enough for whoever has stored the old rows."""
        return sql.select([sql.column(ID)], self.touched(Side.OLD, workings))


@dataclass(eq=False)
class Scan(Operator):
    table: Table
    span: Span

    @property
    def columns(self) -> Sequence[str]:
        return [column.slot for column in self.table.columns]

    def rows(self, side: Side) -> Tree:
        return self._identified(layout.rows_at(self.table, self.span[side]))

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return self._identified((layout.rows_added if side else layout.rows_removed)(self.table, *self.span))

    def _identified(self, rows: Tree) -> Tree:
        return _select(sql.column(layout.ROW), self.columns, rows)


@dataclass(eq=False)
class AppendOnlyScan(Scan):
    """The table as it would be had it only ever been inserted into."""

    def rows(self, side: Side) -> Tree:
        old = super().rows(Side.OLD)
        return sql.union_all(old, self._inserted()) if side else old

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return self._inserted() if side else _none_of(self._inserted())

    def _inserted(self) -> Tree:
        return self._identified(layout.rows_inserted(self.table, *self.span))


@dataclass(eq=False)
class Constant(Operator):
    """An item of FROM that reads no table."""

    item: Tree
    outputs: Mapping[str, Tree]

    @property
    def columns(self) -> Sequence[str]:
        return list(self.outputs)

    def rows(self, side: Side) -> Tree:
        return sql.select([sql.alias(_position(list(self.outputs.values())), ID), *_named(self.outputs)], self.item)

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return _none_of(self.rows(side))


@dataclass(eq=False)
class RowByRow(Operator):
    """What it makes of a row depends on that row alone."""

    input: Operator

    @abstractmethod
    def over(self, rows: Tree, side: Side) -> Tree: ...

    def rows(self, side: Side) -> Tree:
        return self.over(self.input.rows(side), side)

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return self.over(self.input.touched(side, workings), side)


@dataclass(eq=False)
class Project(RowByRow):
    outputs: Mapping[str, Tree]

    @property
    def columns(self) -> Sequence[str]:
        return list(self.outputs)

    def over(self, rows: Tree, side: Side) -> Tree:
        return sql.select([sql.column(ID), *_named(self.outputs)], sql.aliased(rows, "l"))

    def touched_ids(self, workings: Workings) -> Tree:
        return self.input.touched_ids(workings)


@dataclass(eq=False)
class Filter(RowByRow):
    conditions: tuple[Tree, Tree]
    """On each side. They differ if they read the clock, and then rows come and go with no change beneath."""

    @property
    def columns(self) -> Sequence[str]:
        return self.input.columns

    def over(self, rows: Tree, side: Side) -> Tree:
        return sql.select([exp.Star()], sql.aliased(rows, "l"), self.conditions[side])

    def _touched(self, side: Side, workings: Workings) -> Tree:
        touched = super()._touched(side, workings)
        if self.conditions[Side.OLD] is self.conditions[Side.NEW]:
            return touched
        crossing = sql.template(
            "SELECT * FROM $1 WHERE $2 IS NOT TRUE AND _id NOT IN (SELECT _id FROM $3)",
            sql.aliased(self.rows(side), "l"),
            self.conditions[1 - side],
            self.input.touched(side, workings),
        )
        return sql.union_all(touched, crossing)


@dataclass(eq=False)
class Lateral(RowByRow):
    """FLATTEN and the like: a join to an item that reads only the row before it."""

    join: exp.Join
    outputs: Mapping[str, Tree]

    @property
    def columns(self) -> Sequence[str]:
        return [*self.input.columns, *self.outputs]

    def over(self, rows: Tree, side: Side) -> Tree:
        parent = sql.column(ID, "l")
        identity = sql.call("concat", parent, "#", _position(list(self.outputs.values()), parent))
        items = [sql.alias(identity, ID), *map(sql.column, self.input.columns), *_named(self.outputs)]
        return sql.select(items, sql.aliased(rows, "l"), joins=[self.join])


@dataclass(eq=False)
class UnionAll(Operator):
    branches: Sequence[Operator]

    @property
    def columns(self) -> Sequence[str]:
        return self.branches[0].columns

    def rows(self, side: Side) -> Tree:
        return self._of([branch.rows(side) for branch in self.branches])

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return self._of([branch.touched(side, workings) for branch in self.branches])

    def _of(self, parts: Sequence[Tree]) -> Tree:
        tagged = (
            _select(sql.call("concat", f"{index}:", sql.column(ID)), branch.columns, rows)
            for index, (branch, rows) in enumerate(zip(self.branches, parts, strict=True))
        )
        return sql.union_all(*tagged)


@dataclass(eq=False)
class Join(Operator):
    left: Operator
    right: Operator
    on: Tree

    @property
    def columns(self) -> Sequence[str]:
        return [*self.left.columns, *self.right.columns]

    def rows(self, side: Side) -> Tree:
        return self._pairs(self.left.rows(side), self.right.rows(side))

    def _touched(self, side: Side, workings: Workings) -> Tree:
        return _either(
            self._pairs(self.left.touched(side, workings), self.right.rows(side)),
            self._pairs(self.left.rows(side), self.right.touched(side, workings)),
        )

    def _pairs(self, left: Tree, right: Tree, outer: str | None = None, where: Tree | None = None) -> Tree:
        identity = sql.call("concat", "(", sql.column(ID, "l"), ",", sql.column(ID, "r"), ")")
        join = exp.Join(this=sql.aliased(right, "r"), on=self.on, side=outer)
        items = [sql.alias(identity, ID), *map(sql.column, self.columns)]
        return sql.select(items, sql.aliased(left, "l"), where, joins=[join])


@dataclass(eq=False)
class OuterJoin(Join):
    """A kept row is joined anew if it, or a row that it matches or matched, was touched."""

    outer: str
    """LEFT or FULL."""

    def rows(self, side: Side) -> Tree:
        return self._pairs(self.left.rows(side), self.right.rows(side), self.outer)

    def _touched(self, side: Side, workings: Workings) -> Tree:
        from_left = self._pairs(self._affected(self.left, self.right, side, workings), self.right.rows(side), "LEFT")
        if self.outer == "LEFT":
            return from_left
        affected, unmatched = self._affected(self.right, self.left, side, workings), sql.template("l._id IS NULL")
        return sql.union_all(from_left, self._pairs(self.left.rows(side), affected, "RIGHT", unmatched))

    def _affected(self, kept: Operator, other: Operator, side: Side, workings: Workings) -> Tree:
        matching = _semi_join(kept.rows(side), _both_sides(other, workings), self.on)
        return _either(_all_of(kept.touched(side, workings)), matching)


@dataclass(eq=False)
class ByKey(Operator):
    """Rows with equal keys are computed together, so each key that was touched is computed anew."""

    input: Operator
    keys: Mapping[str, Tree]
    outputs: Mapping[str, Tree]

    @abstractmethod
    def over(self, rows: Tree) -> Tree: ...

    def rows(self, side: Side) -> Tree:
        return self.over(self.input.rows(side))

    def _touched(self, side: Side, workings: Workings) -> Tree:
        same = [exp.NullSafeEQ(this=sql.operand(key), expression=sql.column(n, "r")) for n, key in self.keys.items()]
        return self.over(_semi_join(self.input.rows(side), self._touched_keys(workings), sql.all_of(same)))

    def _touched_keys(self, workings: Workings) -> Tree:
        def query() -> Tree:
            source = sql.aliased(_both_sides(self.input, workings), "l")
            return sql.select(_named(self.keys) or [exp.true()], source, distinct=exp.Distinct())

        return workings.shared((self, "keys"), query)


@dataclass(eq=False)
class Group(ByKey):
    @property
    def columns(self) -> Sequence[str]:
        return [*self.keys, *self.outputs]

    def over(self, rows: Tree) -> Tree:
        group = exp.Group(expressions=list(self.keys.values())) if self.keys else None
        groups = sql.select([*_named(self.keys), *_named(self.outputs)], sql.aliased(rows, "l"), group=group)
        return _select(self._identity(), self.columns, groups)

    def _touched(self, side: Side, workings: Workings) -> Tree:
        if self.keys:
            return super()._touched(side, workings)
        # With no keys there is one group, even over no rows.
        return _semi_join(self.rows(side), self._touched_keys(workings), exp.true())

    def touched_ids(self, workings: Workings) -> Tree:
        return _select(self._identity(), (), self._touched_keys(workings))

    def _identity(self) -> Tree:
        text = "CASE WHEN typeof($1) = 'DOUBLE' AND CAST($1 AS TEXT) = '-0.0' THEN '0.0' ELSE CAST($1 AS TEXT) END"
        texts = [sql.template(text, sql.column(name)) for name in self.keys]
        return sql.call("md5", sql.call("json_array", *texts))


@dataclass(eq=False)
class Window(ByKey):
    """Window functions that share their PARTITION BY."""

    @property
    def columns(self) -> Sequence[str]:
        return [*self.input.columns, *self.outputs]

    def over(self, rows: Tree) -> Tree:
        return sql.select([exp.Star(), *_named(self.outputs)], sql.aliased(rows, "l"))


def _named(outputs: Mapping[str, Tree]) -> list[Tree]:
    return [sql.alias(tree, name) for name, tree in outputs.items()]


def _select(identity: Tree, columns: Sequence[str], rows: Tree) -> Tree:
    return sql.select([sql.alias(identity, ID), *map(sql.column, columns)], sql.aliased(rows, "l"))


def _position(values: Sequence[Tree], *within: Tree) -> Tree:
    """Numbers rows by their values, so that it comes out the same each time."""
    order = exp.Order(expressions=[exp.Ordered(this=value) for value in values]) if values else None
    return exp.Window(this=sql.call("row_number"), partition_by=list(within), order=order)


def _all_of(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"))


def _none_of(rows: Tree) -> Tree:
    return sql.select([exp.Star()], sql.aliased(rows, "l"), exp.false())


def _both_sides(operator: Operator, workings: Workings) -> Tree:
    return sql.union_all(*(_all_of(operator.touched(side, workings)) for side in Side))


def _either(one: Tree, other: Tree) -> Tree:
    return sql.template("SELECT DISTINCT ON (_id) * FROM $1", sql.aliased(sql.union_all(one, other), "l"))


def _semi_join(rows: Tree, others: Tree, on: Tree) -> Tree:
    join = exp.Join(this=sql.aliased(others, "r"), on=on, kind="SEMI")
    return sql.select([exp.Star()], sql.aliased(rows, "l"), joins=[join])
