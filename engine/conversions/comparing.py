"""The keys by which values are compared, sorted and partitioned."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import cast, common_type
from snowpond.engine.duck import sql
from snowpond.engine.types import Kind

Key = TypeVar("Key", bound=Callable[[Typed, bool], sql.Tree])
_KEYS: dict[Kind, Callable[[Typed, bool], sql.Tree]] = {}


def comparison_key(*kinds: Kind) -> Callable[[Key], Key]:
    """For kinds whose physical values do not compare as Snowflake's do: `f(value, ordered)`."""

    def register(key: Key) -> Key:
        _KEYS.update(dict.fromkeys(kinds, key))
        return key

    return register


def comparable(context: Context, values: Sequence[Typed], *, ordered: bool) -> list[sql.Tree]:
    """Trees that DuckDB compares as Snowflake compares `values`: for equality, and if `ordered` for order too."""
    # Beside a value of another type, a VARIANT takes that type.
    plain = [value.type for value in values if value.kind not in (Kind.VARIANT, Kind.NULL)]
    target = common_type(plain or [value.type for value in values])
    converted = [v if v.kind is target.kind else cast(context, v, target.unbounded()) for v in values]
    key = _KEYS.get(target.kind)
    return [key(value, ordered) if key else value.tree for value in converted]
