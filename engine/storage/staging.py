"""What an open transaction has written to one table: a log of its deltas, which it reads the table through."""

from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import Kind
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.database import STAGING, Cursor
from snowpond.engine.duck.sql import Tree
from snowpond.engine.model.objects import Column, Table
from snowpond.engine.storage import layout
from snowpond.engine.storage.deltas import KEEP, Delta
from snowpond.engine.storage.store import Step

_OWN_COLUMNS = [(layout.ROW, "BIGINT"), ("_step", "BIGINT"), (KEEP, "BOOLEAN"), ("_new", "BOOLEAN")]


@dataclass
class Staging:
    name: str
    table: Table
    """The definition that the log has the columns of."""
    only_inserts: bool = True

    @property
    def log(self) -> Tree:
        return exp.Table(this=sql.name(self.name), db=sql.name(STAGING))

    def create(self, cursor: Cursor) -> None:
        definition = layout.definition(self.log, _OWN_COLUMNS, self.table.columns)
        cursor.run(exp.Create(**definition.args, replace=True))  # an earlier one may have lacked the memory to go

    def drop(self, cursor: Cursor) -> None:
        cursor.run(layout.drop_table(self.log))

    def follow(self, cursor: Cursor, table: Table) -> None:
        """Take on the columns that the table has now. An INSERT holds no lock, so they can change under it."""
        if table.columns != self.table.columns:
            known = {column.slot: column for column in self.table.columns}
            for column in table.columns:
                self._check_fit(cursor, known.get(column.slot), column)
            values = [sql.alias(sql.cast(_carried(known.get(c.slot), c), c.type), c.slot) for c in table.columns]
            reshaped = sql.select([*(sql.column(slot) for slot, _ in _OWN_COLUMNS), *values], self.log)
            cursor.run(exp.Create(this=self.log, kind="TABLE", replace=True, expression=reshaped))
        self.table = table

    def undo_after(self, cursor: Cursor, step: int) -> None:
        cursor.run(sql.template("DELETE FROM $1 WHERE _step > $2", self.log, step))

    def rows(self) -> Tree:
        """The table as this transaction sees it."""
        return sql.template(
            "SELECT _row, $slots FROM $present WHERE _row NOT IN (SELECT _row FROM $log WHERE NOT _new) UNION ALL "
            "SELECT _row, $slots FROM $latest WHERE _keep",
            slots=layout.slots(self.table),
            present=layout.present(self.table.id),
            log=self.log,
            latest=self._latest(),
        )

    def commit_step(self) -> Step:
        table, slots = self.table, layout.slots(self.table)
        if self.only_inserts:
            copy = "INSERT INTO $1 SELECT _row, $version, $2 FROM $3"
            return Step(sql.render(sql.template(copy, layout.present(table.id), slots, self.log)), {}, table.id)
        net = "SELECT _row, _keep, FALSE AS _repeated, $1 FROM $2 WHERE _keep OR NOT _born_here"
        return Step(Delta(table, sql.template(net, slots, self._latest())).applied(), {"first": 0}, table.id)

    def _check_fit(self, cursor: Cursor, old: Column | None, new: Column) -> None:
        """ALTER TABLE checked, or computed, the column only in the rows that were committed."""
        if (misfit := _misfit(old, new)) is None:
            return
        if cursor.run(sql.template("SELECT 1 FROM $1 WHERE $2 LIMIT 1", self.log, misfit)):
            message = (
                f"Column '{new.name}' of table '{self.table.name}' was {'changed' if old else 'added'} by another "
                "session, and rows that this transaction inserted do not fit it"
            )
            raise SqlError(message, Condition.WRONG_STATE, hint="Roll back, and try again.")

    def _latest(self) -> Tree:
        query = (
            "SELECT *, bool_or(_new) OVER (PARTITION BY _row) AS _born_here FROM $1 "
            "QUALIFY _step = max(_step) OVER (PARTITION BY _row)"
        )
        return sql.aliased(sql.template(query, self.log), "latest")


def _carried(old: Column | None, new: Column) -> Tree:
    """The value of `new` in a row that was written for `old`."""
    return nanoseconds.held_as(sql.column(old.slot), old.type, new.type) if old else new.filler()


def _misfit(old: Column | None, new: Column) -> Tree | None:
    """The condition for a row, written for `old`, that `new` could not have. None if there can be no such row."""
    if old is None:
        needs_value = new.expression or new.sequence or (not new.nullable and new.initial is None)
        return exp.true() if needs_value else None
    value, faults = sql.column(new.slot), []
    if old.nullable and not new.nullable:
        faults.append(sql.template("$1 IS NULL", value))
    if new.type.kind is Kind.NUMBER and new.type.precision < old.type.precision:
        faults.append(sql.template("abs($1) >= $2", value, 10 ** (new.type.precision - new.type.scale)))
    return sql.any_of(faults) if faults else None
