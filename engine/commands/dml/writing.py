"""What every write shares: fitting values to columns, taking locks, consuming streams, and applying the delta."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from sqlglot import exp

from snowpond.engine.base import rule_order
from snowpond.engine.base.data import dataclass, replace
from snowpond.engine.base.errors import SqlError, State, did_you_mean, invalid
from snowpond.engine.base.rule_order import RuleChain
from snowpond.engine.base.types import BIGINT_DIGITS, Kind, SqlType
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.planning import planned
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.conversions.rules import assign
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Typed, literal
from snowpond.engine.duck import sql
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.objects import Column, Relation, Table
from snowpond.engine.model.results import Result
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.dispatch import Description, Statement, refuse_if_read_only
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import DefinitionChanged, Transaction
from snowpond.engine.storage import layout
from snowpond.engine.storage.deltas import Counts, Delta
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.trees import is_word, stored_expression

ROW_GUARDS: RuleChain[Callable[[Context, Delta], Delta]] = RuleChain(rule_order.ROW_GUARDS)
"""Each may make a delta fail on the rows that its table must not have."""

# The first branch only spares DuckDB a division of 128 bits.
_NARROWING = """
    CASE WHEN abs(CAST($1 AS DECIMAL(38, 0))) <= 999999999999999999 THEN CAST(CAST($1 AS DECIMAL(18, 0)) AS BIGINT)
         WHEN $1 NOT BETWEEN -9223372036854775807 AND 9223372036854775807 THEN $2
         ELSE CAST($1 AS BIGINT) END
"""


@dataclass(frozen=True)
class Modification(Statement):
    """DML. With AUTOCOMMIT off, it opens a transaction."""

    def enter(self, session: Session) -> None:
        super().enter(session)
        refuse_if_read_only(session)
        if not session.parameters["AUTOCOMMIT"]:
            session.begin()


@dataclass(frozen=True)
class SingleDelta(Modification):
    @abstractmethod
    def delta(self, context: Context) -> Delta: ...

    @abstractmethod
    def answer(self, counts: Counts) -> Result: ...

    def plan(self, session: Session, binds: Binds) -> Plan[Delta]:
        return planned(session, binds, self.text, lambda context: plan_delta(context, self.delta(context)))

    def run(self, session: Session, binds: Binds) -> Result:
        return self.answer(write(session, self.plan(session, binds), binds))

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(None, self.plan(session, binds).inferred_types)


def plan_delta(context: Context, delta: Delta) -> Plan[Delta]:
    for guard in ROW_GUARDS:
        delta = guard(context, delta)
    return context.plan(delta, delta.rows)


def write(session: Session, plan: Plan[Delta], binds: Binds = NO_BINDS, also: Sequence[Edit] = ()) -> Counts:
    """Apply a delta, in the open transaction or else at once. `also` commits with it."""
    delta, is_alone = plan.body, session.transaction is None
    with widening(session, delta.table), session.atomic() as transaction:
        if not delta.only_inserts:
            transaction.lock(delta.table)
        edits = [*consume(transaction, plan), *also]
        plan.tables.check_current(session.engine)
        arguments = plan.arguments(session, binds)
        if is_alone:
            return transaction.commit_at_once(delta, arguments, edits)
        counts = transaction.stage(delta, arguments)
        transaction.edits += edits
        return counts


@contextmanager
def widening(session: Session, written: Table) -> Iterator[None]:
    """If a write in the block meets an integer that its column cannot hold, widen that and have it bound again."""
    try:
        yield
    except SqlError as error:
        if error.state is not State.NEEDS_WIDENING:
            raise
        with session.catalog.lock, session.engine.store.latched(written.id):
            if table := session.catalog.live(Table, written.id):
                table, statements = widened(table, error)
                session.engine.store.commit(None, lifetimes.steps(statements), [session.catalog.put(table)])
        raise DefinitionChanged from None


def consume(transaction: Transaction, plan: Plan[Any]) -> list[Edit]:
    """Lock the streams that the plan reads, and return the edits that move them on."""
    for consumable in plan.consumables:
        transaction.lock(consumable.target)
    return [consumable.consume(transaction.session) for consumable in plan.consumables]


def storage_type(type_: SqlType) -> SqlType:
    """The type of a new column. Integers start as BIGINT, which is much the faster, until a value does not fit."""
    if type_.kind is Kind.NULL:
        return SqlType(Kind.TEXT)
    return replace(type_, narrow=True) if type_.kind is Kind.NUMBER and type_.scale == 0 else type_


def widened(table: Table, error: SqlError) -> tuple[Table, list[sql.Tree]]:
    """The table with room for the value that `error` met, and the statements that make the room."""
    columns = [replace(c, type=replace(c.type, narrow=False)) if c.slot == error.message else c for c in table.columns]
    changed = [column for column in columns if column not in table.columns]
    return replace(table, columns=tuple(columns)), [s for column in changed for s in layout.retype(table.id, column)]


def writable_table(context: Context, name: Name) -> Table:
    target = context.lookup.get(Relation, name)
    if type(target) is not Table:
        message = f"'{context.catalog.qualified(target)}' is a {target.KIND.lower()}, which is read-only"
        raise invalid(message, State.WRONG_OBJECT_TYPE)
    return target


def columns_named(context: Context, table: Table, names: Sequence[Ident]) -> list[Column]:
    columns = [_column_named(context, table, name) for name in names]
    for index, column in enumerate(columns):
        if column.expression:
            raise invalid(f"Virtual column '{column.name}' is an invalid target: it is computed")
        if column in columns[:index]:
            raise invalid(f"Duplicate column name '{column.name}'", State.DUPLICATE_COLUMN)
    return columns


def bind_new_value(node: exp.Expr, column: Column, scope: Scope) -> Typed:
    """An expression, or the word DEFAULT."""
    return default_value(scope.context, column) if is_word(node, "DEFAULT") else bind(node, scope)


def default_value(context: Context, column: Column, earlier: Sequence[Entry] = ()) -> Typed:
    """The default may read the `earlier` columns of its row."""
    if column.sequence is not None:
        return apply("NEXT VALUE", Scope(context), literal(column.sequence))
    if not column.default:
        return literal(None)
    return bind(stored_expression(column.default), Scope(context, columns=list(earlier)))


def new_row(context: Context, table: Table, values: Mapping[int, Typed]) -> list[sql.Tree]:
    """What to store in each of the table's columns, given values by column id. The others take their defaults."""
    row: list[Entry] = []
    for column in table.columns:
        if (value := values.get(column.id)) is None:
            with context.expanding(table):
                value = default_value(context, column, row)
        row.append(Entry(column.name, Typed(stored(context, value, column), column.type)))
    return [entry.value.tree for entry in row]


def stored(context: Context, value: Typed, column: Column) -> sql.Tree:
    """`value` in the column's physical type, checked against its length and NOT NULL."""
    if may_not_fit(column.type, value.type):
        wide = assign(context, value, replace(column.type, narrow=False), column.name).tree
        tree = narrowed(wide, column)
    else:
        tree = assign(context, value, column.type, column.name).exact()
    if column.nullable:
        return tree
    failure = sql.fail(State.NOT_NULL, f"NULL result in a non-nullable column: {column.name}")
    return sql.call("coalesce", tree, failure)


def may_not_fit(target: SqlType, source: SqlType) -> bool:
    """Whether a value that `target` allows could be too large for the BIGINT that holds it."""
    return target.narrow and target.precision > BIGINT_DIGITS and not source.narrow and source.kind is not Kind.NULL


def narrowed(wide: sql.Tree, column: Column) -> sql.Tree:
    """An integer as a BIGINT. One that does not fit fails with NEEDS_WIDENING."""
    return sql.template(_NARROWING, wide, sql.fail(State.NEEDS_WIDENING, column.slot))


def slotted(table: Table, trees: Sequence[sql.Tree]) -> list[sql.Tree]:
    return [sql.alias(tree, column.slot) for tree, column in zip(trees, table.columns, strict=True)]


def _column_named(context: Context, table: Table, name: Ident) -> Column:
    columns = table.visible_columns
    for fold in (str, str.upper):
        for column in columns:
            if fold(column.name) == fold(name.text):
                if column.name != name.text:
                    context.found_in_other_case(str(name), str(Ident(column.name)))
                return column
    hint = did_you_mean(name.text, (column.name for column in columns))
    raise SqlError(f"Invalid identifier '{name}'", State.UNDEFINED_COLUMN, hint=hint, code=904)
