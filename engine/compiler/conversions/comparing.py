"""The keys by which values are compared, sorted and partitioned."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import (
    BIGINT_DIGITS,
    FLOAT,
    JSON_KINDS,
    MAX_PRECISION,
    TIMESTAMP_KINDS,
    TIMESTAMP_NTZ,
    VARIANT,
    VARIANT_KINDS,
    Kind,
    SqlType,
    number,
)
from snowpond.engine.compiler.conversions.datetimes.fractions import keeping_nanos
from snowpond.engine.compiler.conversions.rules import cast, common_type, reconciled, with_room_for
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.tags import DOUBLE_DIGITS

Key = TypeVar("Key", bound=Callable[[BoundExpr, bool], sql.Tree])
_KEYS: dict[Kind, Callable[[BoundExpr, bool], sql.Tree]] = {}
_VARIANT_SCALE = 12
# The bounded value decides. Among those that did not fit, the whole part and then the fraction do.
_NUMBER_KEY = """
    CASE WHEN $2 IS NOT NULL THEN row($2, CAST(0 AS DECIMAL(38, 0)), CAST(0 AS DECIMAL(38, {scale})))
         WHEN $1 IS NOT NULL
         THEN row($3, CAST(trunc($1) AS DECIMAL(38, 0)), CAST($1 - trunc($1) AS DECIMAL(38, {scale})))
    END
"""
_HINTS = {
    Kind.ARRAY: "To look in an array or a bound list, write x IN (** array) or ARRAY_CONTAINS(x::VARIANT, array).",
    Kind.OBJECT: "Compare one of the object's fields, or make an object of the text with PARSE_JSON.",
}


def comparison_key(*kinds: Kind) -> Callable[[Key], Key]:
    """For kinds whose physical values do not compare as Snowflake's do: `f(value, ordered)`."""

    def register(key: Key) -> Key:
        _KEYS.update(dict.fromkeys(kinds, key))
        return key

    return register


def comparable(context: Context, values: Sequence[BoundExpr], *, ordered: bool) -> list[sql.Tree]:
    """Trees that DuckDB compares as Snowflake compares `values`: for equality, and if `ordered` for order too."""
    values = reconciled(values)
    target = _compared_as([value.type for value in values])
    if target.kind in TIMESTAMP_KINDS or target.kind is Kind.TIME:
        target = with_room_for(context, replace(target, precision=9), values)
    converted = [
        v if (v.kind, v.type.nanos) == (target.kind, target.nanos) else cast(context, v, target.unbounded())
        for v in values
    ]
    if target.kind is Kind.NUMBER:
        return _number_keys(converted)
    key = _KEYS.get(target.kind)
    return [key(value, ordered) if key else value.tree for value in converted]


@comparison_key(Kind.TIMESTAMP_TZ)
def instant(value: BoundExpr, ordered: bool) -> sql.Tree:
    return keeping_nanos(value, lambda at: BoundExpr(sql.call("struct_extract", at.tree, "utc"), TIMESTAMP_NTZ)).tree


def _number_keys(values: Sequence[BoundExpr]) -> list[sql.Tree]:
    """DuckDB compares at the largest scale, which may leave too few of the 38 digits before the point."""
    scale = max(value.type.scale for value in values)
    room = MAX_PRECISION - scale
    *others, longest = sorted(values, key=_whole_digits)
    if _whole_digits(longest) <= room:
        return [value.tree for value in values]
    if _whole_digits(others[-1]) < room:  # the bound is beyond all the others
        return [_bounded(value, scale) if value is longest else value.tree for value in values]
    return [
        sql.template(
            _NUMBER_KEY.format(scale=scale),
            value.exact(),
            sql.try_cast(value.tree, number(scale=scale)),
            _bounded(value, scale),
        )
        for value in values
    ]


def _bounded(value: BoundExpr, scale: int) -> sql.Tree:
    """`value` at this scale, or if it does not fit, the number of its sign that is farthest from zero."""
    target = number(scale=scale)
    bound = sql.cast(sql.literal(f"{'9' * (MAX_PRECISION - scale)}.{'9' * scale}"), target)
    text = "coalesce($1, CASE WHEN $2 > 0 THEN $3 WHEN $2 < 0 THEN -$3 END)"
    return sql.template(text, sql.try_cast(value.tree, target), value.tree, bound)


def _whole_digits(value: BoundExpr) -> int:
    digits = value.type.precision - value.type.scale
    return min(digits, BIGINT_DIGITS + 1) if value.type.narrow else digits


def _compared_as(types: Sequence[SqlType]) -> SqlType:
    """Beside a plain value, a VARIANT takes that value's type, with room for any fraction that it may have."""
    plain = [type_ for type_ in types if type_.kind not in (*JSON_KINDS, Kind.NULL)]
    if plain and (container := next((type_ for type_ in types if type_.kind in _HINTS), None)):
        message = f"Can not convert a value of type {container} into expected type {plain[0]}"
        raise SqlError(message, Condition.TYPE_MISMATCH, hint=_HINTS[container.kind])
    if not plain:
        return VARIANT if {type_.kind for type_ in types} & JSON_KINDS else common_type(types)
    target = common_type(plain if all(type_.kind in VARIANT_KINDS for type_ in plain) else types)
    if target.kind is not Kind.NUMBER or VARIANT not in types:
        return target
    return FLOAT if target.precision <= DOUBLE_DIGITS else number(scale=max(target.scale, _VARIANT_SCALE))
