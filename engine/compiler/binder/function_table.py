"""The function table. A name that is not in it is refused, so SQL can reach nothing of DuckDB's own.

Operators are in it too, under their symbols. One entry defines a function:

    define("UPPER", TEXT, returns=TEXT, sql="upper($1)")

    @function("LPAD", TEXT, BIGINT, TEXT)
    def lpad(call: Call, text: BoundExpr, width: BoundExpr, pad: BoundExpr | None = None) -> BoundExpr: ...

The Python signature says which arguments are optional, or repeat, and what their names are in `name => value`.
"""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Final, TypeAlias, TypeVar

from msgspec import Struct

from snowpond.engine.base.types import SqlType
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck.sql import template

if TYPE_CHECKING:
    from snowpond.engine.compiler.binder.calls import Call

Lowering = TypeVar("Lowering", bound=Callable[..., BoundExpr])
Procedure = TypeVar("Procedure", bound=Callable[..., object])
Accepts: TypeAlias = "SqlType | Callable[[Call, BoundExpr], BoundExpr] | None"
"""A type to coerce an argument to, a function that coerces it, or `UNBOUND`."""

UNBOUND: Final = None
"""The lowering gets the argument's sqlglot node: for a date part, a lambda or a star."""


def ANY(call: Call, value: BoundExpr) -> BoundExpr:
    return value


class FunctionKind(StrEnum):
    SCALAR = "scalar"
    AGGREGATE = "aggregate"
    """It may also have OVER."""
    WINDOW = "window"


class Function(Struct, frozen=True, dict=True):
    parameters: Sequence[Accepts]
    """The last one repeats, if the lowering takes more."""
    lower: Callable[..., BoundExpr]
    role: FunctionKind = FunctionKind.SCALAR
    clauses: frozenset[str] = frozenset()
    """Those that it acts on, of DISTINCT, WITHIN GROUP, IGNORE NULLS and FROM LAST."""
    when: Callable[..., bool] | None = None
    """Given the arguments' types, says whether this overload applies. It is tried before those that have none."""
    signature_of: Callable[..., object] | None = None

    @cached_property
    def signature(self) -> inspect.Signature:
        _, *parameters = inspect.signature(self.signature_of or self.lower).parameters.values()
        return inspect.Signature(parameters)


FUNCTIONS: defaultdict[str, list[Function]] = defaultdict(list)


def add(names: str, entry: Function) -> None:
    """`names` are aliases, apart by commas."""
    for name in names.split(", "):
        FUNCTIONS[name].insert(0 if entry.when else len(FUNCTIONS[name]), entry)


def function(
    names: str,
    *parameters: Accepts,
    role: FunctionKind = FunctionKind.SCALAR,
    clauses: Iterable[str] = (),
    when: Callable[..., bool] | None = None,
) -> Callable[[Lowering], Lowering]:
    def register(lower: Lowering) -> Lowering:
        add(names, Function(parameters, lower, role, frozenset(clauses), when))
        return lower

    return register


def define(names: str, *parameters: Accepts, returns: SqlType | Callable[..., SqlType], sql: str) -> None:
    """A scalar function that is one template. `returns` may be a function of the arguments' types."""

    def lower(call: Call, *arguments: BoundExpr) -> BoundExpr:
        type_ = returns if isinstance(returns, SqlType) else returns(*(argument.type for argument in arguments))
        return BoundExpr(template(sql, *(argument.tree for argument in arguments)), type_)

    add(names, Function(parameters, lower, signature_of=_OF_ARITY[len(parameters)]))


def session_function(names: str, *parameters: SqlType, returns: SqlType) -> Callable[[Procedure], Procedure]:
    """A function that Python computes once for each statement, as `f(session, *values)`. Its arguments are constant."""

    def register(compute: Procedure) -> Procedure:
        def lower(call: Call, *arguments: BoundExpr, **named: BoundExpr) -> BoundExpr:
            context = call.context
            given = [context.deferred(argument, call.name) for argument in arguments]
            by_name = {name: context.deferred(argument, call.name) for name, argument in named.items()}

            def provide(*at: Any) -> object:
                return compute(at[0], *(v(*at) for v in given), **{name: v(*at) for name, v in by_name.items()})

            return context.parameter(returns, provide, None if arguments or named else compute)

        add(names, Function(parameters, lower, signature_of=compute))
        return compute

    return register


_OF_ARITY: Sequence[Callable[..., None]] = (
    lambda call: None,
    lambda call, a, /: None,
    lambda call, a, b, /: None,
    lambda call, a, b, c, /: None,
    lambda call, a, b, c, d, /: None,
    lambda call, a, b, c, d, e, /: None,
    lambda call, a, b, c, d, e, f, /: None,
)
