"""Conversions to and from structured ARRAYs, OBJECTs and MAPs.

Such a value is held as a VARIANT would hold it, with each member already cast to its declared type:

    {'b': '7', 'a': [1, NULL]}::OBJECT(b INT, a ARRAY(VARCHAR))   is held as   {"b":7,"a":["1",undefined]}

NULL is `undefined` in an array and `null` elsewhere. Only an OBJECT differs from a VARIANT: its fields are in their
declared order, and are sorted when it becomes semi-structured.
"""

from collections.abc import Callable, Sequence

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import JSON_KINDS, STRUCTURED_KINDS, TEXT, VARIANT, Kind, Member, SqlType
from snowpond.engine.compiler.conversions.comparing import comparison_key
from snowpond.engine.compiler.conversions.rules import cast, conversion
from snowpond.engine.compiler.conversions.variants.keys import variant_key
from snowpond.engine.compiler.conversions.variants.packing import (
    JSON_NULL,
    UNDEFINED_ELEMENT,
    entry,
    object_of,
    to_variant,
)
from snowpond.engine.compiler.conversions.variants.unpacking import elements_of, is_a, values_of
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import each, let, once
from snowpond.engine.duck.tags import UNDEFINED, json_string

_KEYED = {Kind.STRUCTURED_OBJECT, Kind.MAP}


@conversion({Kind.VARIANT, Kind.ARRAY, Kind.STRUCTURED_ARRAY, Kind.VECTOR}, {Kind.STRUCTURED_ARRAY})
@conversion({Kind.VARIANT, Kind.OBJECT, *_KEYED}, _KEYED)
def to_structured(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    """When `trying`, one member that cannot be converted makes the whole NULL."""

    def build(variant: sql.Tree) -> sql.Tree:
        is_fit = is_a(variant, target.carrier.kind)
        if target.kind is Kind.STRUCTURED_ARRAY:
            [member] = target.members
            items = each(elements_of(variant), lambda item: _member(context, item, member, UNDEFINED_ELEMENT, trying))
            converted = once(lambda items: _if_complete(items, sql.call("to_json", items)), items)
        elif target.kind is Kind.MAP:
            converted = _to_map(context, variant, target, trying)
        else:
            names = [sql.literal(name) for name in sorted(member.name for member in target.members)]
            is_fit = sql.template("$1 AND list_sort(json_keys($2)) = list_value($3)", is_fit, variant, names)
            fields = [_member(context, field_of(variant, m.name), m, JSON_NULL, trying) for m in target.members]
            converted = _joined(target.members, fields)
        failure = None if trying else _mismatch(f"the value does not have the shape of {target}")
        text = "CASE WHEN $1 THEN $2 WHEN CAST($3 AS VARCHAR) <> 'null' THEN $4 END"
        return sql.cast(sql.template(text, is_fit, converted, variant, failure), target)

    return let(build, cast(context, value, value.type.carrier).tree)


@conversion({Kind.STRUCTURED_ARRAY}, {Kind.ARRAY, Kind.VARIANT})
@conversion(_KEYED, {Kind.OBJECT, Kind.VARIANT})
def to_semi_structured(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return _with_sorted_fields(value.tree, value.type)


@comparison_key(*STRUCTURED_KINDS)
def structured_key(value: BoundExpr, ordered: bool) -> sql.Tree:
    return variant_key(BoundExpr(_with_sorted_fields(value.tree, value.type), VARIANT), ordered)


def cast_changing_fields(context: Context, value: BoundExpr, target: SqlType, action: str) -> BoundExpr:
    """`CAST(value AS target RENAME FIELDS)`, or with ADD FIELDS."""
    if {value.kind, target.kind} == {Kind.STRUCTURED_OBJECT}:
        fields = fields_of(context, value)
        if action == "RENAME FIELDS" and len(fields) == len(target.members):
            return object_from(context, list(fields.values()), target, unless_null=value)
        if action == "ADD FIELDS" and set(fields) <= {member.name for member in target.members}:
            values = [fields.get(member.name, literal(None)) for member in target.members]
            return object_from(context, values, target, unless_null=value)
    raise invalid(f"Cannot convert a value of type {value.type} to {target} with {action}", Condition.INVALID_CAST)


def read_member(context: Context, stored: sql.Tree, type_: SqlType) -> BoundExpr:
    """A member as a value of its declared type."""
    if type_.kind in STRUCTURED_KINDS:
        return BoundExpr(sql.call("nullif", stored, JSON_NULL), type_)
    return cast(context, BoundExpr(stored, VARIANT), type_)


def stored_member(context: Context, value: BoundExpr, member: Member, null: sql.Tree = JSON_NULL) -> sql.Tree:
    """`value`, cast to the member's type, as its holder keeps it."""
    return sql.call("coalesce", _stored(context, value, member.type), _null_in(member, null))


def field_of(object_: sql.Tree, name: str) -> sql.Tree:
    return sql.call("json_extract", object_, "/" + name.replace("~", "~0").replace("/", "~1"))


def fields_of(context: Context, object_: BoundExpr) -> dict[str, BoundExpr]:
    return {m.name: read_member(context, field_of(object_.tree, m.name), m.type) for m in object_.type.members}


def object_from(
    context: Context, values: Sequence[BoundExpr], type_: SqlType, unless_null: BoundExpr | None = None
) -> BoundExpr:
    """A structured OBJECT with one value for each field."""
    tree = _joined(type_.members, [stored_member(context, *pair) for pair in zip(values, type_.members, strict=True)])
    if unless_null:
        tree = sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", unless_null.tree, tree)
    return BoundExpr(tree, type_)


def each_entry(object_: sql.Tree, body: Callable[[sql.Tree, sql.Tree], sql.Tree]) -> sql.Tree:
    """A list of `body(key, value)`."""
    pairs = sql.call("list_zip", sql.call("json_keys", object_), values_of(object_))
    return each(pairs, lambda pair: body(*(sql.call("struct_extract", pair, at) for at in (1, 2))))


def _to_map(context: Context, object_: sql.Tree, target: SqlType, trying: bool) -> sql.Tree:
    keys, values = target.members

    def converted(key: sql.Tree, value: sql.Tree) -> sql.Tree:
        key = cast(context, cast(context, BoundExpr(key, TEXT), keys.type, trying=trying), TEXT).tree
        return entry(key, _member(context, value, values, JSON_NULL, trying))

    def checked(entries: sql.Tree) -> sql.Tree:
        parts = each(
            entries, lambda pair: sql.template("struct_extract($1, 'key') || struct_extract($1, 'value')", pair)
        )
        return _if_complete(parts, object_of(entries))

    entries = each_entry(object_, converted)
    return once(checked, entries) if trying else object_of(entries)


def _member(context: Context, variant: sql.Tree, member: Member, null: sql.Tree, trying: bool) -> sql.Tree:
    nulls = [UNDEFINED] if member.type.kind in JSON_KINDS else [UNDEFINED, "null"]
    keeps_null = sql.template("CAST($1 AS VARCHAR) = 'null'", variant)
    return sql.case(
        [
            (
                sql.template("CAST($1 AS VARCHAR) IN ($2)", variant, list(map(sql.literal, nulls))),
                sql.literal(None) if trying and member.not_null else _null_in(member, null),
            ),
            (keeps_null, JSON_NULL),
        ],
        _stored(context, BoundExpr(variant, VARIANT), member.type, trying),
    )


def _stored(context: Context, value: BoundExpr, type_: SqlType, trying: bool = False) -> sql.Tree:
    value = cast(context, value, type_, trying=trying)
    return value.tree if value.kind in STRUCTURED_KINDS else to_variant(context, value)


def _null_in(member: Member, null: sql.Tree) -> sql.Tree:
    return _mismatch(f"NULL where the type is {member}") if member.not_null else null


def _mismatch(why: str) -> sql.Tree:
    return sql.fail(Condition.INVALID_VARIANT_CAST, f"Typed object schema mismatch in conversion: {why}")


def _if_complete(items: sql.Tree, result: sql.Tree) -> sql.Tree:
    return sql.template("CASE WHEN list_count($1) = len($1) THEN $2 END", items, result)


def _joined(members: Sequence[Member], stored: Sequence[sql.Tree]) -> sql.Tree:
    """An object with its fields in this order. It is NULL if any of them is."""
    texts = [
        sql.template("$1 || CAST($2 AS VARCHAR)", json_string(member.name) + ":", field)
        for member, field in zip(members, stored, strict=True)
    ]
    text = "CAST('{' || coalesce(array_to_string($1, ','), '') || '}' AS JSON)"
    listed = sql.template("CAST(list_value($1) AS VARCHAR[])", texts)
    return once(lambda texts: _if_complete(texts, sql.template(text, texts)), listed)


def _with_sorted_fields(tree: sql.Tree, type_: SqlType) -> sql.Tree:
    def build(holder: sql.Tree) -> sql.Tree:
        if type_.kind is Kind.STRUCTURED_ARRAY:
            inner = sql.call("to_json", each(elements_of(holder), lambda e: _with_sorted_fields(e, type_.element)))
        elif type_.kind is Kind.MAP:
            entries = each_entry(holder, lambda key, value: entry(key, _with_sorted_fields(value, type_.element)))
            inner = object_of(entries, unique=True)
        else:
            members = sorted(type_.members, key=lambda member: member.name)
            inner = _joined(members, [_with_sorted_fields(field_of(holder, m.name), m.type) for m in members])
        return sql.case([(is_a(holder, type_.carrier.kind), inner)], holder)

    return tree if _is_sorted(type_) else let(build, tree)


def _is_sorted(type_: SqlType) -> bool:
    names = [member.name for member in type_.members]
    return names == sorted(names) and all(_is_sorted(member.type) for member in type_.members)
