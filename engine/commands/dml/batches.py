"""Array binding: one DML statement, with many rows of bound values.

    INSERT INTO t VALUES (?, UPPER(?))    runs once, as    INSERT INTO t SELECT $1, UPPER($2) FROM <the rows>

Any other statement runs once for each row. Either way it all happens or none of it does, and the counts are totals.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.commands.dml.insert import Insert, check_count, insertion, replacing_all
from snowpond.engine.commands.dml.rows import bind_new_value
from snowpond.engine.commands.dml.writing import DmlStatement, SingleDelta, plan_delta, write
from snowpond.engine.compiler.binder.grouping import refuse_aggregates
from snowpond.engine.compiler.binder.planning import planned
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.binder.selects import select_entries
from snowpond.engine.compiler.binder.set_operations import value_rows
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.model.binds import NO_BINDS, Binds, BoundColumn
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.model.statement_kinds import StatementKind
from snowpond.engine.runtime.dispatch import Statement
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.deltas import Counts, Delta


@dataclass(frozen=True)
class Batch(DmlStatement):
    statement: SingleDelta
    columns: Sequence[BoundColumn]

    @classmethod
    def parse(cls, session: Session, text: str, columns: Sequence[BoundColumn]) -> Self:
        statement: Statement = session.parse(text, Binds.of_row(columns, 0))
        if not isinstance(statement, SingleDelta):
            raise unsupported("Array binding in any statement but an INSERT into one table, UPDATE, DELETE or MERGE")
        if isinstance(statement, Insert) and statement.overwrite and not _only_row(statement):
            raise unsupported("Array binding in an INSERT OVERWRITE without one row of VALUES")
        return cls(statement, columns).typed_as(text, statement.lenient_uses)

    @property
    def statement_kind(self) -> StatementKind:
        return self.statement.statement_kind

    def run(self, session: Session, binds: Binds) -> Result:
        statement = self.statement
        if isinstance(statement, Insert) and (cells := _only_row(statement)):
            plan = planned(session, NO_BINDS, None, lambda context: self._plan(context, statement, cells))
            return statement.answer(write(session, plan, is_dml=True))
        totals = Counts()
        with session.atomic():
            for index in range(len(self.columns[0].values)):
                session.check_cancelled()
                row = Binds.of_row(self.columns, index)
                counts = write(session, statement.plan(session, row), row, is_dml=True)
                totals = Counts(*map(sum, zip(totals, counts, strict=True)))
        return statement.answer(totals)

    def _plan(self, context: Context, statement: Insert, cells: Sequence[exp.Expr]) -> Plan[Delta]:
        table, targets = statement.target(context)
        check_count(targets, len(cells))
        outputs = [ResultColumn(f":{position}", each.type) for position, each in enumerate(self.columns, 1)]
        bound = context.computed_rows(outputs, lambda *_: zip(*(each.values for each in self.columns), strict=True))
        scope = Scope(context)
        source = exp.From(this=scope.add(bound, ()))
        items = []
        for cell, target in zip(cells, targets, strict=True):
            value = bind_new_value(cell.transform(self._as_column), table, target, scope)
            refuse_aggregates(value.tree, "VALUES")
            items.append(Entry(target.name, value))
        added = insertion(context, table, targets, select_entries(items, scope, from_=source))
        return plan_delta(context, replacing_all(context, table, added.rows) if statement.overwrite else added)

    def _as_column(self, node: exp.Expr) -> exp.Expr:
        if not isinstance(node, exp.Placeholder):
            return node
        if not (node.name.isdecimal() and 1 <= int(node.name) <= len(self.columns)):
            raise invalid(f"Bind variable :{node.name} not set.", Condition.UNDEFINED_PARAMETER)
        return exp.column(f":{int(node.name)}", quoted=True)


def _only_row(statement: Insert) -> Sequence[exp.Expr] | None:
    if not isinstance(statement.source, exp.Values) or statement.deleting or statement.source.args.get("alias"):
        return None
    rows = value_rows(statement.source)
    return rows[0] if len(rows) == 1 else None
