"""Counts, sums and extremes."""

from sqlglot import exp

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.stars import expand_star, is_star
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.comparing import comparable
from snowpond.engine.duck import sql
from snowpond.engine.functions.table import ANY, UNBOUND, Role, function
from snowpond.engine.types import BIGINT, BOOLEAN, FLOAT, INT, TEXT, Kind


def NUMERIC(call: Call, value: Typed) -> Typed:
    """Aggregates read text and VARIANT as FLOAT."""
    if value.kind is Kind.NUMBER:
        return value
    if value.kind not in (Kind.FLOAT, Kind.TEXT, Kind.VARIANT, Kind.NULL):
        raise call.bad_types(value)
    return call.cast(value, INT if value.kind is Kind.NULL else FLOAT)


@function("COUNT", UNBOUND, role=Role.AGGREGATE, clauses={"DISTINCT"})
def count(call: Call, first: exp.Expr, *others: exp.Expr) -> Typed:
    if isinstance(first, exp.Star) and not any(first.args.values()) and not others and not call.distinct:
        return Typed(call.aggregate("count", exp.Star()), BIGINT)
    values = [
        value
        for node in (first, *others)
        for value in ([e.value for e in expand_star(node, call.scope)] if is_star(node) else [bind(node, call.scope)])
    ]
    keys = [comparable(call.context, [value], ordered=False)[0] if call.distinct else value.tree for value in values]
    if len(keys) == 1:
        return Typed(call.aggregate("count", *keys), BIGINT)
    complete = sql.all_of([sql.template("$1 IS NOT NULL", value.tree) for value in values])
    return Typed(call.aggregate("count", sql.call("row", *keys), where=complete), BIGINT)


@function("COUNT_IF", BOOLEAN, role=Role.AGGREGATE)
def count_if(call: Call, condition: Typed) -> Typed:
    return Typed(call.aggregate("count", exp.Star(), where=condition.tree), BIGINT)


@function("SUM", NUMERIC, role=Role.AGGREGATE, clauses={"DISTINCT"})
def total(call: Call, value: Typed) -> Typed:
    return Typed(call.aggregate("sum", value.tree), value.type.unbounded())


@function("AVG", NUMERIC, role=Role.AGGREGATE, clauses={"DISTINCT"})
def average(call: Call, value: Typed) -> Typed:
    if value.kind is Kind.FLOAT:
        return Typed(call.aggregate("avg", value.tree), FLOAT)
    rows = sql.call("nullif", call.aggregate("count", value.tree), 0)
    return call.apply("/", total(call, value), Typed(rows, BIGINT))


@function("MIN, MAX", ANY, role=Role.AGGREGATE, clauses={"DISTINCT"})
def extreme(call: Call, value: Typed) -> Typed:
    [key] = comparable(call.context, [value], ordered=True)
    call.distinct = False
    if key is value.tree:
        return Typed(call.aggregate(call.name.lower(), value.tree), value.type)
    return Typed(call.aggregate(f"arg_{call.name.lower()}", value.tree, key), value.type)


@function("ANY_VALUE", ANY, role=Role.AGGREGATE, clauses={"DISTINCT"})
def any_value(call: Call, value: Typed) -> Typed:
    return Typed(call.aggregate("any_value", value.tree), value.type)


@function("LISTAGG", TEXT, TEXT, role=Role.AGGREGATE, clauses={"DISTINCT", "WITHIN GROUP"})
def listagg(call: Call, text: Typed, delimiter: Typed | None = None) -> Typed:
    separator = call.constant(delimiter) if delimiter else ""
    return Typed(sql.call("coalesce", call.aggregate("string_agg", text.tree, sql.literal(separator or "")), ""), TEXT)
