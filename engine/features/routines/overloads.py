"""Which routine of a name a call means, and with what arguments."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import NUMERIC_KINDS, TIMESTAMP_KINDS, Kind
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast, coerce, is_coercible
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.features.routines.routine import Argument, Routine
from snowpond.engine.model.objects import Schema
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.trees import stored_expression

AnyRoutine = TypeVar("AnyRoutine", bound=Routine)
_FAMILIES = (NUMERIC_KINDS, TIMESTAMP_KINDS | {Kind.DATE})


@dataclass(frozen=True)
class Choice(Generic[AnyRoutine]):
    routine: AnyRoutine
    values: Sequence[BoundExpr]
    """One for each declared argument, converted, with the defaults filled in."""
    nodes: Sequence[exp.Expr | None]
    """What the call wrote for each."""


def overloads(lookup: Lookup, kind: type[AnyRoutine], name: Name) -> list[AnyRoutine]:
    """The routines of this name, temporary ones first. A bare name has those of each schema along SEARCH_PATH."""
    routines: list[AnyRoutine] = []
    for schema in [lookup.find(Schema, Name(name.parts[:-1]))] if len(name.parts) > 1 else lookup.searched_schemas():
        if schema and (found := lookup.child(schema.id, kind, name.last)):
            namesakes = lookup.catalog.named(schema.id, kind.NAMESPACE, found.name)
            visible = [e for e in namesakes if e.name == found.name and lookup.can_see(e)]
            routines += sorted((e for e in visible if isinstance(e, kind)), key=lambda e: (e.session_id is None, e.id))
    return routines


def choose(candidates: Sequence[AnyRoutine], nodes: Sequence[exp.Expr], scope: Scope) -> Choice[AnyRoutine]:
    """The candidate that takes these arguments with the least conversion, in the first schema where any does."""
    schemas = [each.parent for each in candidates]
    values = [bind(_unnamed(node), scope) for node in nodes]
    costs = [
        (schemas.index(each.parent), cost, len(each.arguments), index)
        for index, each in enumerate(candidates)
        if (cost := _cost(each, nodes, values)) is not None
    ]
    if not costs:
        given = ", ".join(str(value.type) for value in values)
        declared = " or ".join(f"{each.name}({', '.join(each.signature)})" for each in candidates)
        message = f"Invalid argument types for {candidates[0].KIND.lower()} '{candidates[0].name}': ({given})"
        raise SqlError(message, Condition.NO_MATCHING_OVERLOAD, hint=f"There is {declared}.")
    routine = candidates[min(costs)[-1]]
    written = dict(zip(_places(routine, nodes) or (), zip(nodes, values, strict=True), strict=True))
    converted = [
        _converted(scope, written[place][1] if place in written else _default(routine, argument, scope), argument)
        for place, argument in enumerate(routine.arguments)
    ]
    sources = [_unnamed(written[place][0]) if place in written else None for place in range(len(converted))]
    return Choice(routine, converted, sources)


def _unnamed(node: exp.Expr) -> exp.Expr:
    inner: exp.Expr = node.expression if isinstance(node, exp.Kwarg) else node
    return inner


def _places(routine: Routine, nodes: Sequence[exp.Expr]) -> list[int] | None:
    """The declared argument that each node stands for, if the routine can be called so."""
    names = [argument.name.upper() for argument in routine.arguments]
    places = []
    for index, node in enumerate(nodes):
        if isinstance(node, exp.Kwarg):
            written = node.this.name.upper()
            places.append(names.index(written) if written in names else len(names))
        elif index and isinstance(nodes[index - 1], exp.Kwarg):
            raise invalid("An argument by position cannot follow one by name", Condition.SYNTAX)
        else:
            places.append(index)
    required = {place for place, argument in enumerate(routine.arguments) if argument.default is None}
    fits = len(set(places)) == len(places) and required <= set(places) <= set(range(len(names)))
    return places if fits else None


def _cost(routine: Routine, nodes: Sequence[exp.Expr], values: Sequence[BoundExpr]) -> int | None:
    if (places := _places(routine, nodes)) is None:
        return None
    pairs = [(value.type, routine.arguments[place].type) for value, place in zip(values, places, strict=True)]
    if not all(is_coercible(*pair) for pair in pairs):
        return None
    return sum(
        _distance(given.kind, declared.kind) + (bool(given.members) and given != declared) for given, declared in pairs
    )


def are_kin(given: Kind, declared: Kind) -> bool:
    return given in (declared, Kind.NULL) or any(given in family and declared in family for family in _FAMILIES)


def _distance(given: Kind, declared: Kind) -> int:
    if given in (declared, Kind.NULL):
        return 0
    if are_kin(given, declared):
        return 1
    return 3 if declared in (Kind.TEXT, Kind.BOOLEAN) else 2


def _default(routine: Routine, argument: Argument, scope: Scope) -> BoundExpr:
    with scope.context.expanding(routine):
        return bind(stored_expression(argument.default), Scope(scope.context))


def _converted(scope: Scope, value: BoundExpr, argument: Argument) -> BoundExpr:
    if argument.type.carrier.kind is Kind.NUMBER or argument.type.members:
        return cast(scope.context, value, argument.type)
    value = coerce(scope.context, value, argument.type)
    return replace(value, type=replace(value.type, collation=""))  # a routine is not told of a collation
