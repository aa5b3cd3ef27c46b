"""The table of functions that stand in FROM."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from sqlglot import exp

from snowpond.engine.base import rule_order
from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, invalid
from snowpond.engine.base.rule_order import RuleChain
from snowpond.engine.base.types import SqlType
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.model.objects import INFORMATION_SCHEMA, Database
from snowpond.engine.model.results import ResultColumn, Row
from snowpond.engine.syntax.names import Name

if TYPE_CHECKING:
    from snowpond.engine.runtime.session import Session

_MOST_ROWS = 10_000


@dataclass(frozen=True)
class TableCall:
    name: Name
    node: exp.Anonymous
    scope: Scope
    """It sees the items of FROM that come before the call."""

    @property
    def context(self) -> Context:
        return self.scope.context

    def nodes(self, *names: str, required: int = 0) -> dict[str, exp.Expr]:
        """The arguments that were given, by position or by name, of which the first `required` must be."""
        given: dict[str, exp.Expr] = {}
        for index, node in enumerate(self.node.expressions):
            if isinstance(node, exp.Kwarg):
                key, node = node.this.name.upper(), node.expression
            elif index < len(names):
                key = names[index]
            else:
                raise invalid(f"Too many arguments for {self.name}", Condition.UNDEFINED_FUNCTION)
            if key not in names or key in given:
                message = f"Invalid, repeated or unsupported argument {key} for {self.name}"
                raise SqlError(message, Condition.UNSUPPORTED, hint=did_you_mean(key, set(names) - {key}))
            given[key] = node
        for key in set(names[:required]) - set(given):
            raise invalid(f"Missing argument {key} for {self.name}", Condition.UNDEFINED_FUNCTION)
        return given

    def arguments(self, *names: str, required: int = 0) -> dict[str, BoundExpr]:
        return {key: bind(node, self.scope) for key, node in self.nodes(*names, required=required).items()}


Lowering = TypeVar("Lowering", bound=Callable[[TableCall], BoundRelation])
Computation = TypeVar("Computation", bound="Callable[[Session, Mapping[str, Any]], Iterable[Row]]")

TABLE_FUNCTIONS: dict[str, Callable[[TableCall], BoundRelation]] = {}
USER_TABLE_FUNCTIONS: RuleChain[Callable[[TableCall], BoundRelation | None]] = RuleChain(
    rule_order.USER_TABLE_FUNCTIONS
)
"""Each is asked about a name that is not in the table."""


def table_function(name: str) -> Callable[[Lowering], Lowering]:
    """`name` is bare, or starts with `INFORMATION_SCHEMA.`."""

    def register(lower: Lowering) -> Lowering:
        TABLE_FUNCTIONS[name] = lower
        return lower

    return register


def computed_table_function(
    name: str, columns: Sequence[ResultColumn], *, required: int = 0, **parameters: SqlType
) -> Callable[[Computation], Computation]:
    """A table function whose rows Python computes, as `f(session, arguments)`, from constant arguments."""

    def register(compute: Computation) -> Computation:
        @table_function(name)
        def lower(call: TableCall) -> BoundRelation:
            context = call.context
            given = {
                key: context.deferred(cast(context, value, parameters[key]), name)
                for key, value in call.arguments(*parameters, required=required).items()
            }
            return context.computed_rows(
                columns, lambda session, binds: compute(session, {key: v(session, binds) for key, v in given.items()})
            )

        return compute

    return register


def result_limit(arguments: Mapping[str, Any], default: int = 100) -> int:
    """The RESULT_LIMIT of a history function."""
    limit: int | None = arguments.get("RESULT_LIMIT", default)
    if limit is None or not 1 <= limit <= _MOST_ROWS:
        message = f"Invalid RESULT_LIMIT {'NULL' if limit is None else limit}: it must be from 1 to {_MOST_ROWS}"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    return limit


def bind_table_function(name: Name, node: exp.Anonymous, scope: Scope) -> BoundRelation:
    call, key = TableCall(name, node, scope), ".".join(part.text.upper() for part in name.parts[-2:])
    if key not in TABLE_FUNCTIONS and scope.context.lookup.schema == INFORMATION_SCHEMA:
        key = f"{INFORMATION_SCHEMA}.{key}"
    if key in TABLE_FUNCTIONS:
        if len(name.parts) > 2 and name.parts[0].text != "SNOWFLAKE":
            scope.context.lookup.get(Database, Name(name.parts[:-2]))
        rows = TABLE_FUNCTIONS[key](call)
        if key.startswith(INFORMATION_SCHEMA):
            scope.context.partial_relations.append(key)
        return rows
    for resolve in USER_TABLE_FUNCTIONS:
        if users_rows := resolve(call):
            return users_rows
    message = f"The table function {name} does not exist, or is not supported by snowpond"
    raise SqlError(message, Condition.UNSUPPORTED, hint=did_you_mean(key, TABLE_FUNCTIONS))
