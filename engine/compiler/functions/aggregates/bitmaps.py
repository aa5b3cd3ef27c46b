"""The bitmap functions, which count distinct numbers in buckets of 32,768.

A bitmap starts with its count, in two bytes. Up to 2,048 positions are then listed, as in Snowflake's examples:
{0, 1} is `0002 0000 0100 0000 0000`. More than that are one bit each.
"""

import struct
from collections.abc import Iterable

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BINARY, INT
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import FunctionKind, define, function
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_BITS = 32_768
_FEWEST_LISTED, _MOST_LISTED = 4, 2048

define(
    "BITMAP_BIT_POSITION",
    INT,
    returns=BIGINT,
    sql=f"CAST(CASE WHEN $1 > 0 THEN $1 - 1 ELSE -$1 END % {_BITS} AS BIGINT)",
)
define(
    "BITMAP_BUCKET_NUMBER",
    INT,
    returns=INT,
    sql=f"CAST(CAST(CASE WHEN $1 > 0 THEN $1 + {_BITS - 1} ELSE $1 END AS HUGEINT) // {_BITS} AS DECIMAL(38, 0))",
)


@function("BITMAP_CONSTRUCT_AGG", BIGINT, role=FunctionKind.AGGREGATE)
def construct(call: Call, position: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_bitmap_of, distinct_values(call, position)), BINARY)


@function("BITMAP_OR_AGG", BINARY, role=FunctionKind.AGGREGATE)
def union(call: Call, bitmap: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_bitmap_union, distinct_values(call, bitmap)), BINARY)


@function("BITMAP_COUNT", BINARY)
def count(call: Call, bitmap: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_bitmap_count, bitmap.tree), BIGINT)


def distinct_values(call: Call, value: BoundExpr) -> sql.Tree:
    """A list of the group's values, without NULL."""
    return sql.template("list_distinct(coalesce($1, list_value()))", call.aggregate("list", value.exact()))


@callback("BIGINT[]", returns="BLOB")
def _bitmap_of(positions: list[int]) -> bytes:
    for position in positions:
        if not 0 <= position < _BITS:
            raise invalid(f"Invalid bit position {position}: it must be from 0 to {_BITS - 1}", Condition.OUT_OF_RANGE)
    return _packed(positions)


@callback("BLOB[]", returns="BLOB")
def _bitmap_union(bitmaps: list[bytes]) -> bytes:
    return _packed({position for bitmap in bitmaps for position in _positions(bitmap)})


@callback("BLOB", returns="BIGINT")
def _bitmap_count(bitmap: bytes) -> int:
    return len(_positions(bitmap))


def _packed(positions: Iterable[int]) -> bytes:
    listed = sorted(positions)
    if len(listed) > _MOST_LISTED:
        body = sum(1 << position for position in listed).to_bytes(_BITS // 8, "little")
    else:
        body = struct.pack(f"<{len(listed)}H", *listed).ljust(2 * _FEWEST_LISTED, b"\0")
    return len(listed).to_bytes(2) + body


def _positions(bitmap: bytes) -> list[int]:
    size, body = int.from_bytes(bitmap[:2]), bitmap[2:]
    if len(body) != 2 * min(max(size, _FEWEST_LISTED), _MOST_LISTED):
        raise invalid("The value is not a bitmap that BITMAP_CONSTRUCT_AGG made", Condition.INVALID_ARGUMENT)
    if size <= _MOST_LISTED:
        return list(struct.unpack_from(f"<{size}H", body))
    return [position for position in range(_BITS) if body[position // 8] >> position % 8 & 1]
