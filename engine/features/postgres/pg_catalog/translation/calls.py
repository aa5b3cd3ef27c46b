"""Calls of functions: those of `functions.toml`, and the few that a template cannot express."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple, TypeAlias

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.pg_catalog.schema.facts import facts
from snowpond.engine.features.postgres.pg_catalog.schema.types import PgType, pg_type
from snowpond.engine.features.postgres.pg_catalog.translation.casts import cast, fits, known, physically, unified
from snowpond.engine.features.postgres.pg_catalog.translation.macros import fill
from snowpond.engine.features.postgres.pg_catalog.translation.scope import Scope, Term
from snowpond.engine.features.postgres.statements.settings import set_config
from snowpond.engine.model.binds import Binds
from snowpond.engine.runtime.session import Session

Arguments: TypeAlias = Sequence[Term]
_SIGNATURE = re.compile(r"(.*)\((.*)\) (\w+)")
_FORMAT_PIECES = re.compile("(%.?)")


class Overload(NamedTuple):
    parameters: Sequence[str]
    """One that ends in `?` may be left out."""
    returns: str
    template: str
    section: str

    def takes(self, arguments: Arguments) -> bool:
        required = sum(not each.endswith("?") for each in self.parameters)
        pairs = zip(arguments, self.parameters, strict=False)
        return required <= len(arguments) <= len(self.parameters) and all(_takes(p.rstrip("?"), a) for a, p in pairs)


@cache
def overloads() -> dict[str, list[Overload]]:
    table = defaultdict(list)
    for section in ("catalog", "shared", "aggregates"):
        for signature, template in facts("functions")[section].items():
            [(names, parameters, returns)] = _SIGNATURE.findall(signature)
            for name in names.split():
                table[name].append(Overload(parameters.replace(",", " ").split(), returns, template, section))
    return dict(table)


def is_in_section(name: str, section: str) -> bool:
    return name in overloads() and overloads()[name][0].section == section


def call(name: str, arguments: Arguments, scope: Scope) -> Term:
    if name in _SPECIAL:
        least, most, translate = _SPECIAL[name]
        if least <= len(arguments) <= (most or len(arguments)):
            return replace(translate(arguments, scope), name=name)
    elif name not in overloads():
        raise unsupported(f"The function {name} in a query on PostgreSQL's catalogs")
    fitting = [each for each in overloads().get(name, ()) if each.takes(arguments)]
    if not fitting:
        types = ", ".join(each.type.spelling for each in arguments)
        raise SqlError(f"Function {name}({types}) does not exist", Condition.UNDEFINED_FUNCTION)
    has_literal = any(each.tree.is_string for each in arguments)
    overload = max(fitting, key=lambda each: has_literal and each.parameters.count("text"))
    given = [
        known(argument, scope) if parameter.startswith("any") else cast(argument, pg_type(parameter.rstrip("?")), scope)
        for argument, parameter in zip(arguments, overload.parameters, strict=False)
    ]
    build = sql.call if overload.section == "aggregates" else fill
    tree, type_ = build(overload.template, *(each.tree for each in given)), _result(overload.returns, given)
    return Term(physically(tree, type_) if isinstance(tree, exp.Null | exp.Placeholder) else tree, type_, name)


def _takes(parameter: str, argument: Term) -> bool:
    if parameter == "anyarray":
        return argument.type.category == "A"
    return parameter == "any" or fits(argument.type, pg_type(parameter))


def _result(returns: str, arguments: Arguments) -> PgType:
    match returns:
        case "same":
            return arguments[0].type
        case "array":
            return arguments[0].type.array()
        case "element":
            return arguments[0].type.element or arguments[0].type
        case "pair":
            return replace(pg_type("record"), element=arguments[0].type.element)
    return pg_type(returns)


def _of_common_type(function: str, arguments: Arguments, scope: Scope) -> Term:
    terms = unified(arguments, scope)
    return Term(sql.call(function, *(each.tree for each in terms)), terms[0].type)


def _as_text(term: Term, scope: Scope) -> sql.Tree:
    return cast(term, pg_type("text"), scope).tree


def _concat(arguments: Arguments, scope: Scope) -> Term:
    return Term(sql.call("concat", *(_as_text(each, scope) for each in arguments)), pg_type("text"))


def _format(arguments: Arguments, scope: Scope) -> Term:
    pattern, *values = arguments
    if not pattern.tree.is_string:
        raise unsupported("format with a pattern that is not a literal")
    pieces = []
    for piece in _FORMAT_PIECES.split(pattern.tree.name):
        if piece == "%%" or not piece.startswith("%"):
            pieces.append(sql.literal(piece.removeprefix("%")))
        elif piece not in ("%s", "%I", "%L"):
            raise unsupported(f"The specifier {piece} of format")
        elif not values:
            raise invalid("Too few arguments for format", Condition.INVALID_ARGUMENT)
        else:
            template = {"%s": "$1", "%I": "quoted($1)", "%L": "coalesce(quoted_string($1), 'NULL')"}[piece]
            pieces.append(fill(template, _as_text(values.pop(0), scope)))
    return Term(sql.call("concat", *pieces), pg_type("text"))


def _json_object(arguments: Arguments, scope: Scope) -> Term:
    return Term(sql.call("json_object", *(known(each, scope).tree for each in arguments)), pg_type("json"))


def _subscripts(template: str, arguments: Arguments, scope: Scope) -> Term:
    """The template has the array, its first and last subscripts, and whether the dimension is the only one."""
    array, dimension = arguments[0], cast(arguments[1], pg_type("int4"), scope)
    if array.type.category != "A":
        raise invalid(f"Expected an array, but got {array.type.spelling}", Condition.TYPE_MISMATCH)
    first = sql.literal(array.type.lower_bound)
    last = fill("nullif(len($1), 0) + $2 - 1", array.tree, first)
    return Term(fill(template, first, last, fill("$1 = 1", dimension.tree)), pg_type("int4"))


def _position(arguments: Arguments, scope: Scope) -> Term:
    array, sought = arguments
    if not array.type.element:
        raise invalid(f"Expected an array, but got {array.type.spelling}", Condition.TYPE_MISMATCH)
    element = cast(sought, array.type.element, scope).tree
    before = sql.literal(array.type.lower_bound - 1)
    return Term(fill("list_position($1, $2) + $3", array.tree, element, before), pg_type("int4"))


def _type_of(arguments: Arguments, scope: Scope) -> Term:
    return Term(sql.literal(arguments[0].type.oid), pg_type("regtype"))


def _set_config(arguments: Arguments, scope: Scope) -> Term:
    if not all(each.bind or isinstance(each.tree, exp.Literal | exp.Boolean) for each in arguments):
        raise unsupported("set_config with arguments that are not constants")

    def provide(session: Session, binds: Binds) -> str:
        name, value, is_local = (binds[each.bind].value if each.bind else each.tree.this for each in arguments)
        return set_config(session, name, value, is_local is True)

    return Term(physically(scope.translation.parameter(provide), pg_type("text")), pg_type("text"))


_SPECIAL: dict[str, tuple[int, int | None, Callable[[Arguments, Scope], Term]]] = {
    "array_lower": (2, 2, partial(_subscripts, "CASE WHEN $3 AND $2 IS NOT NULL THEN $1 END")),
    "array_position": (2, 2, _position),
    "array_upper": (2, 2, partial(_subscripts, "CASE WHEN $3 THEN $2 END")),
    "coalesce": (1, None, partial(_of_common_type, "coalesce")),
    "concat": (1, None, _concat),
    "format": (1, None, _format),
    "generate_subscripts": (2, 2, partial(_subscripts, "unnest(generate_series($1, CASE WHEN $3 THEN $2 END))")),
    "greatest": (1, None, partial(_of_common_type, "greatest")),
    "json_build_object": (0, None, _json_object),
    "least": (1, None, partial(_of_common_type, "least")),
    "nullif": (2, 2, partial(_of_common_type, "nullif")),
    "pg_typeof": (1, 1, _type_of),
    "set_config": (3, 3, _set_config),
}
"""The fewest and the most arguments of each, and how it is translated."""
