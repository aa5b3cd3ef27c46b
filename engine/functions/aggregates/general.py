"""Counts, sums and extremes."""

from sqlglot import exp

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.typed import Typed
from snowpond.engine.functions.table import ANY, UNBOUND, Role, function
from snowpond.engine.types import BIGINT, Kind


@function("COUNT", UNBOUND, role=Role.AGGREGATE, clauses={"DISTINCT"})
def count(call: Call, node: exp.Expr) -> Typed:
    return Typed(
        call.aggregate("count", exp.Star() if isinstance(node, exp.Star) else bind(node, call.scope).tree), BIGINT
    )


@function("SUM", ANY, role=Role.AGGREGATE, clauses={"DISTINCT"})
def total(call: Call, value: Typed) -> Typed:
    if value.kind not in (Kind.NUMBER, Kind.FLOAT):
        raise call.bad_types(value)
    return Typed(call.aggregate("sum", value.tree), value.type.unbounded())


@function("MIN, MAX", ANY, role=Role.AGGREGATE, clauses={"DISTINCT"})
def extreme(call: Call, value: Typed) -> Typed:
    return Typed(call.aggregate(call.name.lower(), value.tree), value.type)
