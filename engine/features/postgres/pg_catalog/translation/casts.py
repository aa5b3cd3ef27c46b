"""From one type to another, and the type that several values have in common."""

import json
from collections.abc import Sequence
from functools import cache

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import JSON_KINDS, Value
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.features.postgres.pg_catalog.translation.macros import expand
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Scope, Term
from snowpond.engine.features.postgres.values.text import read_array

_WIDTHS = ("int2", "int4", "int8", "xid", "oid", "numeric", "float4", "float8", "date", "timestamp", "timestamptz")


def physically(tree: sql.Tree, type_: PgType) -> sql.Tree:
    return exp.Cast(this=tree, to=_data_type(type_.physical))


def cast(term: Term, target: PgType, scope: Scope) -> Term:
    source = term.type
    if term.is_unknown and term.bind:
        scope.translation.inferred.setdefault(term.bind, target)
    if isinstance(term.tree, exp.Null):
        tree = physically(term.tree, target)
    elif target.element and source.is_string:
        tree = physically(_elements(term, scope), target)
    elif target.is_reference and source.is_string:
        tree = expand(f"{target.name}_in", term.tree)
    elif target.is_string and source.is_reference:
        tree = expand(f"{source.name}_out", term.tree)
    elif target.is_string and source.element:
        tree = expand("array_out" if source.lower_bound else "vector_out", term.tree)
    elif bool(target.element) != bool(source.element):
        raise invalid(f"Cannot cast type {source.spelling} to {target.spelling}", Condition.TYPE_MISMATCH)
    elif source.element and source.element.is_reference and target.physical != source.physical:
        raise unsupported(f"A cast from {source.spelling} to {target.spelling}")
    else:
        tree = term.tree if source.physical == target.physical else physically(term.tree, target)
    return Term(tree, replace(target, caseless=True) if source.caseless and target.is_string else target, term.name)


def fits(source: PgType, target: PgType) -> bool:
    """Whether a value needs no cast to be used as `target`."""
    if source.element and target.element:
        return fits(source.element, target.element)
    if source.is_string:
        return target.is_string or target.is_reference or source.name == "unknown"
    return source.category == target.category or source.physical == target.physical


def coerce(term: Term, target: PgType, scope: Scope) -> Term:
    if not fits(term.type, target):
        raise invalid(f"Expected {target.spelling}, but got {term.type.spelling}", Condition.TYPE_MISMATCH)
    return cast(term, target, scope)


def common_type(types: Sequence[PgType]) -> PgType:
    known = [each for each in types if each.name != "unknown"] or [pg_type("text")]
    for other in known[1:]:
        if not (fits(known[0], other) and fits(other, known[0])):
            raise invalid(f"Types {known[0].spelling} and {other.spelling} cannot be matched", Condition.TYPE_MISMATCH)
    if known[0].is_string and len({each.name for each in known}) > 1:
        return pg_type("name" if any(each.caseless for each in known) else "text")
    return max(known, key=lambda each: _WIDTHS.index(each.name) if each.name in _WIDTHS else -1)


def unified(terms: Sequence[Term], scope: Scope) -> list[Term]:
    type_ = common_type([term.type for term in terms])
    return [cast(term, type_, scope) for term in terms]


def known(term: Term, scope: Scope) -> Term:
    """Where nothing gives a value its type, it is text."""
    return cast(term, pg_type("text"), scope) if term.is_unknown else term


def _elements(term: Term, scope: Scope) -> sql.Tree:
    if position := term.bind:
        return scope.translation.parameter(lambda session, binds: _bound_elements(binds[position]))
    if term.tree.is_string:
        return sql.call("list_value", *_read_elements(term.tree.name))
    return expand("array_in", term.tree)


def _bound_elements(bound: Value) -> list[str | None] | None:
    if bound.value is None:
        return None
    if bound.type.kind not in JSON_KINDS:
        return _read_elements(bound.value)
    elements = json.loads(bound.value)
    if not isinstance(elements, list):
        raise invalid("Expected an array", Condition.TYPE_MISMATCH)
    return [None if each is None else str(each) for each in elements]


def _read_elements(text: str) -> list[str | None]:
    try:
        return read_array(text)
    except ValueError:
        raise invalid(f"'{text[:200]}' is not a valid array", Condition.INVALID_TEXT) from None


@cache
def _data_type(physical: str) -> sql.Tree:
    return exp.DataType.build(physical, dialect="duckdb")
