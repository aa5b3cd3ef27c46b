"""What every write shares: taking locks, consuming streams, and applying the delta."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.base.types import Kind, SqlType
from snowpond.engine.commands.dml.failed_column import naming_failed_column
from snowpond.engine.commands.dml.rows import completed
from snowpond.engine.commands.dml.widening import widening
from snowpond.engine.compiler.binder.planning import planned
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.objects import Column, Relation, Table
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, refuse_if_read_only
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import Transaction
from snowpond.engine.storage.deltas import Counts, Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name, best_matches


@dataclass(frozen=True)
class DmlStatement(Statement):
    """DML. With AUTOCOMMIT off, it opens a transaction."""

    CHECKS = Checks.PLAN

    def enter(self, session: Session) -> None:
        super().enter(session)
        refuse_if_read_only(session)
        if not session.parameters["AUTOCOMMIT"]:
            session.transactions.begin()


@dataclass(frozen=True)
class SingleDelta(DmlStatement):
    @abstractmethod
    def delta(self, context: Context) -> Delta: ...

    @abstractmethod
    def answer(self, counts: Counts) -> Result: ...

    def plan(self, session: Session, binds: Binds) -> Plan[Delta]:
        return planned(session, binds, self.text, lambda context: plan_delta(context, self.delta(context)))

    def run(self, session: Session, binds: Binds) -> Result:
        return self.answer(write(session, self.plan(session, binds), binds, is_dml=True))

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(None, self.plan(session, binds).inferred_types, self.answer(Counts()).columns)


def plan_delta(context: Context, delta: Delta) -> Plan[Delta]:
    delta = completed(context, delta)
    return context.plan(delta, delta.rows)


def write(
    session: Session,
    plan: Plan[Delta],
    binds: Binds = NO_BINDS,
    also: Sequence[Edit] = (),
    *,
    is_dml: bool = False,
    confirm: Callable[[], None] | None = None,
) -> Counts:
    """Apply a delta, in the open transaction or else at once. `also` commits with it.

    If it `is_dml`, an error in a value names its column. A load finds the file, line and column for itself.
    `confirm` is called once the rows have been read, and undoes the write by raising.
    """
    delta, is_autocommit = plan.body, session.transaction is None
    with widening(session, delta.table), session.atomic() as transaction:
        if not delta.only_inserts:
            transaction.lock(delta.table)
        edits = [*consume(transaction, plan), *also]
        plan.tables.check_current(session)  # before any provider has an effect: the locks may have taken long
        arguments, sources = plan.arguments(session, binds), plan.tables.other_than(delta.table)
        with naming_failed_column(session, delta, arguments) if is_dml else nullcontext():
            if is_autocommit:
                return transaction.commit_at_once(delta, arguments, sources, edits, confirm)
            counts = transaction.stage(delta, arguments, sources)
        if confirm:
            confirm()
        transaction.edits += edits
        return counts


def consume(transaction: Transaction, plan: Plan[Any]) -> list[Edit]:
    """Lock the streams that the plan reads, and return the edits that move them on."""
    for consumable in plan.consumables:
        transaction.lock(consumable.target)
    return [consumable.consume(transaction.session) for consumable in plan.consumables]


def storage_type(type_: SqlType) -> SqlType:
    """The type of a new column. Integers start as BIGINT, and times as microseconds, until a value does not fit."""
    if type_.kind is Kind.NULL:
        return SqlType(Kind.TEXT)
    return (
        replace(type_, narrow=True) if type_.kind is Kind.NUMBER and type_.scale == 0 else replace(type_, nanos=False)
    )


def table_to_insert_into(context: Context, name: Name) -> Table:
    table = writable_table(context, name, Privilege.INSERT)
    context.require(table, Privilege.INSERT)
    return table


def writable_table(context: Context, name: Name, privilege: Privilege) -> Table:
    """The caller requires the `privilege`, as `scan` does. Here it only makes the hint exact."""
    target = context.lookup.get(Relation, name, privilege)
    if type(target) is not Table:
        article = "an" if target.KIND[0] in "AEIOU" else "a"
        message = f"'{context.catalog.qualified(target)}' is {article} {target.KIND.lower()}, which is read-only"
        raise invalid(message, Condition.WRONG_OBJECT_TYPE)
    if target.is_event and privilege not in (Privilege.DELETE, Privilege.TRUNCATE):
        message = f"'{context.catalog.qualified(target)}' is an event table, whose rows can only be read or deleted"
        raise invalid(message, Condition.WRONG_OBJECT_TYPE)
    return target


def columns_named(context: Context, table: Table, names: Sequence[Ident]) -> list[Column]:
    columns = [_column_named(context, table, name) for name in names]
    for index, column in enumerate(columns):
        if column.expression:
            raise invalid(f"Virtual column '{column.name}' is an invalid target: it is computed")
        if column in columns[:index]:
            raise invalid(f"Duplicate column name '{column.name}'", Condition.DUPLICATE_COLUMN)
    return columns


def _column_named(context: Context, table: Table, name: Ident) -> Column:
    columns = table.visible_columns
    for column in best_matches(name, columns, lambda column: column.name):
        if column.name != name.text:
            context.found_in_other_case(str(name), str(Ident(column.name)))
        return column
    hint = did_you_mean(name.text, (column.name for column in columns))
    raise SqlError(f"Invalid identifier '{name}'", Condition.UNDEFINED_COLUMN, hint=hint)
