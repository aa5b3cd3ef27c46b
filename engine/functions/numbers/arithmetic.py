"""The arithmetic operators."""

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.functions.table import ANY, function
from snowpond.engine.types import MAX_PRECISION, Kind, number


@function("+, -, *", ANY, ANY)
def arithmetic(call: Call, left: Typed, right: Typed) -> Typed:
    if left.kind is not Kind.NUMBER or right.kind is not Kind.NUMBER:
        raise call.bad_types(left, right)
    scales = left.type.scale, right.type.scale
    type_ = number(
        MAX_PRECISION,
        sum(scales) if call.name == "*" else max(scales),
        integer=left.type.integer and right.type.integer,
    )
    operands = [sql.cast(value.tree, value.type.unbounded()) for value in (left, right)]
    return Typed(sql.template({"+": "$1 + $2", "-": "$1 - $2", "*": "$1 * $2"}[call.name], *operands), type_)
