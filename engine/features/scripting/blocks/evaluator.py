"""Runs a block's SQL statements and evaluates its expressions."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BOOLEAN, FLOAT, INT, TEXT, Kind, SqlType, Value
from snowpond.engine.compiler.binder.planning import evaluate
from snowpond.engine.features.scripting.blocks.frames import Frame, Variable
from snowpond.engine.features.scripting.blocks.nodes import BuiltInException, Expression, Sql
from snowpond.engine.features.scripting.blocks.raising import failing_as
from snowpond.engine.features.scripting.procedures.activations import run_child
from snowpond.engine.features.scripting.values import convert, row_values
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.trees import stored_expression

_STATUS_TYPES = {"SQLROWCOUNT": INT, "SQLFOUND": BOOLEAN, "SQLNOTFOUND": BOOLEAN, "ACTIVITY_COUNT": INT, "SQLID": TEXT}


class Evaluator:
    def __init__(self, session: Session, outer: Binds) -> None:
        """`outer` has the client's parameters, if the block was sent with any."""
        self.session = session
        self.status = {name: Variable(Value(None, type_)) for name, type_ in _STATUS_TYPES.items()}
        self._outer = outer

    def execute(self, sql: Sql, frame: Frame, using: Sequence[Value] = ()) -> Result:
        binds = Binds(using, frame) if using else Binds(self._outer.positional, frame, self._outer.dollars)
        query_ids = self.session.query_ids
        before = query_ids[-1] if query_ids else None
        try:
            result = run_child(self.session, sql.text, binds, sql.position.line)
        finally:
            self.note(None)
            if query_ids and query_ids[-1] != before:
                self.status["SQLID"].value = Value(query_ids[-1], TEXT)
        self.note(result)
        if sql.into:
            self._store(result, sql.into, frame)
        return result

    def note(self, result: Result | None) -> None:
        """Have the built-in variables describe `result`."""
        affected = result.affected if result else None
        found = None if affected is None else affected > 0
        returned = sum(map(len, result.chunks)) if result and result.shown else None
        self._set_status(
            SQLROWCOUNT=affected,
            SQLFOUND=found,
            SQLNOTFOUND=None if found is None else not found,
            ACTIVITY_COUNT=returned if affected is None else affected,
        )

    def value(self, expression: Expression, frame: Frame, type_: SqlType | None = None) -> Value:
        with failing_as(BuiltInException.EXPRESSION_ERROR, expression.position):
            if not isinstance(expression, Sql) and not isinstance(expression.tree, exp.Subquery | exp.Select):
                return self._evaluate(expression.tree, frame, type_)
            with failing_as(BuiltInException.STATEMENT_ERROR, expression.position):
                if isinstance(expression, Sql):
                    [value] = _only_row(self.execute(expression, frame), columns=1)
                else:
                    value = self._evaluate(expression.tree, frame, None)
            return convert(self.session, value, type_ or value.type)

    def inferred(self, expression: Expression, frame: Frame) -> Value:
        """The value of `expression`, in the type that a variable takes from it."""
        value = self.value(expression, frame)
        if value.type.kind is Kind.NUMBER and not isinstance(expression, Sql) and _is_fraction(expression.tree, value):
            return convert(self.session, value, FLOAT)
        return convert(self.session, value, TEXT if value.type.kind is Kind.NULL else value.type.unbounded())

    def holds(self, condition: Expression, frame: Frame) -> bool:
        return bool(self.value(condition, frame, BOOLEAN).value)

    def matches(self, subject: Value, candidate: Expression, frame: Frame) -> bool:
        with failing_as(BuiltInException.EXPRESSION_ERROR, candidate.position):
            pair = Binds([subject, self.value(candidate, frame)])
            return bool(evaluate(self.session, stored_expression(":1 = :2"), pair).value)

    def _evaluate(self, tree: exp.Expr, frame: Frame, type_: SqlType | None) -> Value:
        """Like a statement, an expression has a current time and a snapshot of its own."""
        with self.session.substatement():
            return evaluate(self.session, tree, replace(self._outer, named=frame, bare_names=True), type_)

    def _store(self, result: Result, names: Sequence[str], frame: Frame) -> None:
        for name, value in zip(names, _only_row(result, columns=len(names)), strict=True):
            frame.holder(name, Variable).assign(self.session, value)

    def _set_status(self, **values: object) -> None:
        for name, value in values.items():
            self.status[name].value = Value(value, _STATUS_TYPES[name])


def _only_row(result: Result, *, columns: int) -> list[Value]:
    if len(result.columns) != columns:
        raise invalid(f"The statement returns {len(result.columns)} column(s) for {columns} variable(s)")
    rows = list(result.rows())
    if len(rows) > 1:
        raise invalid(
            f"A SELECT INTO statement expects exactly 1 returned row, but got {len(rows)}", Condition.CARDINALITY
        )
    return row_values(result, rows[0] if rows else [None] * columns)


def _is_fraction(tree: exp.Expr, value: Value) -> bool:
    """Whether literals alone gave the number its scale, so that nothing says which scale was meant."""
    if tree.find(exp.Cast, exp.Anonymous, exp.Column, exp.Placeholder, exp.Select):
        return False
    return value.type.scale > 0 or any("." in literal.name for literal in tree.find_all(exp.Literal))
