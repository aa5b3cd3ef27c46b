"""The keys by which values are compared, sorted and partitioned."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from snowpond.engine.base.types import FLOAT, JSON_KINDS, VARIANT, Kind, SqlType, number
from snowpond.engine.compiler.conversions.rules import cast, common_type, reconciled
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.duck.tags import DOUBLE_DIGITS

Key = TypeVar("Key", bound=Callable[[Typed, bool], sql.Tree])
_KEYS: dict[Kind, Callable[[Typed, bool], sql.Tree]] = {}
_VARIANT_SCALE = 12


def comparison_key(*kinds: Kind) -> Callable[[Key], Key]:
    """For kinds whose physical values do not compare as Snowflake's do: `f(value, ordered)`."""

    def register(key: Key) -> Key:
        _KEYS.update(dict.fromkeys(kinds, key))
        return key

    return register


def comparable(context: Context, values: Sequence[Typed], *, ordered: bool) -> list[sql.Tree]:
    """Trees that DuckDB compares as Snowflake compares `values`: for equality, and if `ordered` for order too."""
    values = reconciled(values)
    target = _compared_as([value.type for value in values])
    converted = [v if v.kind is target.kind else cast(context, v, target.unbounded()) for v in values]
    key = _KEYS.get(target.kind)
    return [key(value, ordered) if key else value.tree for value in converted]


@comparison_key(Kind.TIMESTAMP_TZ)
def instant(value: Typed, ordered: bool) -> sql.Tree:
    return sql.call("struct_extract", value.tree, "utc")


def _compared_as(types: Sequence[SqlType]) -> SqlType:
    """Beside a plain value, a VARIANT takes that value's type, with room for any fraction that it may have."""
    plain = [type_ for type_ in types if type_.kind not in (*JSON_KINDS, Kind.NULL)]
    if not plain or any(type_.kind in (Kind.OBJECT, Kind.ARRAY) for type_ in types):
        return VARIANT if {type_.kind for type_ in types} & JSON_KINDS else common_type(types)
    target = common_type(plain)
    if target.kind is not Kind.NUMBER or VARIANT not in types:
        return target
    return FLOAT if target.precision <= DOUBLE_DIGITS else number(scale=max(target.scale, _VARIANT_SCALE))
