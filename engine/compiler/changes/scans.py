"""The delta rules of what a query starts from: tables, and constants."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from snowpond.engine.compiler.changes.operator import (
    ID,
    Operator,
    SharedCtes,
    Side,
    Span,
    identified,
    named,
    no_row,
    position,
)
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.model.objects import Table
from snowpond.engine.storage import layout


@dataclass(eq=False)
class Scan(Operator):
    only_grows = True

    table: Table
    span: Span

    @property
    def columns(self) -> Sequence[str]:
        return [column.slot for column in self.table.columns]

    def rows(self, side: Side) -> Tree:
        return self._identified(layout.rows_at(self.table, self.span[side]))

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        return self._identified((layout.rows_added if side else layout.rows_removed)(self.table, *self.span))

    def _identified(self, rows: Tree) -> Tree:
        return identified(sql.column(layout.ROW), self.columns, rows)


@dataclass(eq=False)
class AppendOnlyScan(Scan):
    """The table as it would be had it only ever been inserted into."""

    def rows(self, side: Side) -> Tree:
        old = super().rows(Side.OLD)
        return sql.union_all(old, self._inserted()) if side else old

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        return self._inserted() if side else no_row(self._inserted())

    def _inserted(self) -> Tree:
        return self._identified(layout.rows_inserted(self.table, *self.span))


@dataclass(eq=False)
class Constant(Operator):
    """An item of FROM that reads no table."""

    only_grows = True

    item: Tree
    outputs: Mapping[str, Tree]
    is_new: Tree | None
    """A condition under which its rows count as added, as they do for a stream with SHOW_INITIAL_ROWS."""

    @property
    def columns(self) -> Sequence[str]:
        return list(self.outputs)

    def rows(self, side: Side) -> Tree:
        return sql.select([sql.alias(position(list(self.outputs.values())), ID), *named(self.outputs)], self.item)

    def _touched(self, side: Side, ctes: SharedCtes) -> Tree:
        if side is Side.OLD or self.is_new is None:
            return no_row(self.rows(side))
        return sql.template("SELECT * FROM $1 WHERE $2", sql.aliased(self.rows(side), "l"), self.is_new)
