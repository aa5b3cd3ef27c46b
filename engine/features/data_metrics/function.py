"""A user's data metric function: a function in SQL whose arguments are tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import NUMERIC_KINDS, Kind
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.queries import converted
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.routines.overloads import are_kin
from snowpond.engine.features.routines.routine import Argument, UserFunction
from snowpond.engine.syntax.trees import stored_expression


@dataclass(frozen=True)
class TableArgument:
    name: str
    columns: tuple[Argument, ...]


class DataMetricFunction(UserFunction, frozen=True, kw_only=True):
    """ALTER, DROP, DESCRIBE and GRANT name it as a FUNCTION. It has `tables` in place of `arguments`."""

    KIND = "DATA METRIC FUNCTION"
    IS_DATA_METRIC = True

    tables: tuple[TableArgument, ...]

    @property
    def signature(self) -> tuple[str, ...]:
        return tuple(f"TABLE({', '.join(column.type.kind for column in each.columns)})" for each in self.tables)

    @property
    def argument_list(self) -> str:
        return ", ".join(
            f"{each.name} TABLE({', '.join(f'{column.name} {column.type.kind}' for column in each.columns)})"
            for each in self.tables
        )

    def takes(self, given: Sequence[Sequence[Kind]], *, exactly: bool) -> bool:
        """Whether it takes tables with columns of these types. They are matched by position."""
        declared = [[column.type.kind for column in table.columns] for table in self.tables]
        return list(map(len, given)) == list(map(len, declared)) and all(
            one is other if exactly else are_kin(one, other)
            for pair in zip(given, declared, strict=True)
            for one, other in zip(*pair, strict=True)
        )

    def value(self, tables: Sequence[BoundRelation], context: Context) -> BoundExpr:
        assert self.returns
        given = {each.name: _as_declared(rows, each, context) for each, rows in zip(self.tables, tables, strict=True)}
        with context.expanding(self):
            value = over_tables(stored_expression(self.body), given, context)
        if value.kind not in (*NUMERIC_KINDS, Kind.NULL):
            message = f"Declared return type '{self.returns}' of {self.name} is incompatible with actual return type"
            raise invalid(f"{message} '{value.type}'", Condition.TYPE_MISMATCH)
        return cast(context, value, self.returns)


def over_tables(body: exp.Expr, tables: dict[str, BoundRelation], context: Context) -> BoundExpr:
    """An expression in which these names stand for these rows."""
    return bind(body, Scope(context, tables={name: _constantly(rows) for name, rows in tables.items()}))


def _constantly(rows: BoundRelation) -> Callable[[], BoundRelation]:
    return lambda: rows


def wrong_columns(name: str, given: Sequence[Sequence[Kind]]) -> SqlError:
    tables = ", ".join(f"TABLE({', '.join(kinds)})" for kinds in given)
    return SqlError(f"Invalid argument types for function '{name}': ({tables})", Condition.INVALID_ARGUMENT_TYPES)


def _as_declared(rows: BoundRelation, table: TableArgument, context: Context) -> BoundRelation:
    """A column of the declared kind keeps its own length and scale."""
    pairs = zip(rows.fields, table.columns, strict=True)
    types = [field.type if field.type.kind is column.type.kind else column.type for field, column in pairs]
    return converted(context, rows, types).renamed([(column.name, column.quoted) for column in table.columns])
