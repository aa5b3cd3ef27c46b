"""HLL_ACCUMULATE, HLL_COMBINE and HLL_ESTIMATE.

A state lists the 64-bit HASH of each distinct value, so its estimate is the exact count that HLL gives. It has none of
HyperLogLog's registers, which is why HLL_EXPORT and HLL_IMPORT are refused.
"""

import struct
from collections.abc import Iterable

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BINARY, Kind
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, FunctionKind, function
from snowpond.engine.compiler.functions.aggregates.bitmaps import distinct_values
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_HEADER = b"snowpond"
_HASH = struct.Struct("<q")


@function("HLL_ACCUMULATE", ANY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def accumulate(call: Call, first: BoundExpr, *others: BoundExpr) -> BoundExpr:
    values = [call.apply("STRIP_NULL_VALUE", v) if v.kind is Kind.VARIANT else v for v in (first, *others)]
    is_complete = sql.all_of([sql.template("$1 IS NOT NULL", value.tree) for value in values])
    hashed = BoundExpr(sql.case([(is_complete, call.apply("HASH", *values).tree)]), BIGINT)
    return BoundExpr(call.python(_hll_state, distinct_values(call, hashed)), BINARY)


@function("HLL_COMBINE", BINARY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def combine(call: Call, state: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_hll_union, distinct_values(call, state)), BINARY)


@function("HLL_ESTIMATE", BINARY)
def estimate(call: Call, state: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_hll_estimate, state.tree), BIGINT)


@callback("BIGINT[]", returns="BLOB")
def _hll_state(hashes: list[int]) -> bytes:
    return _packed(hashes)


@callback("BLOB[]", returns="BLOB")
def _hll_union(states: list[bytes]) -> bytes:
    return _packed({each for state in states for each in _hashes(state)})


@callback("BLOB", returns="BIGINT")
def _hll_estimate(state: bytes) -> int:
    return len(_hashes(state))


def _packed(hashes: Iterable[int]) -> bytes:
    return _HEADER + b"".join(map(_HASH.pack, sorted(hashes)))


def _hashes(state: bytes) -> list[int]:
    if not state.startswith(_HEADER) or len(state) % _HASH.size:
        raise invalid("The value is not a state that snowpond's HLL_ACCUMULATE made", Condition.INVALID_ARGUMENT)
    return [each for (each,) in _HASH.iter_unpack(state.removeprefix(_HEADER))]
