"""Counts, sums and extremes."""

from decimal import Decimal

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BOOLEAN, FLOAT, MAX_PRECISION, Kind, number
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.function_table import ANY, UNBOUND, FunctionKind, function
from snowpond.engine.compiler.binder.grouping import group_key
from snowpond.engine.compiler.binder.stars import expand_star, is_star
from snowpond.engine.compiler.binder.windows import PEERS_SO_FAR
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.compiler.ir.marks import Trait
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import as_aggregate
from snowpond.engine.duck.lambdas import each, once
from snowpond.engine.duck.marks import marked

_WINDOW_AVERAGE_DIGITS = 3


@function("COUNT", UNBOUND, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def count(call: Call, first: exp.Expr, *others: exp.Expr) -> BoundExpr:
    if isinstance(first, exp.Star) and not any(first.args.values()) and not others and not call.distinct:
        return BoundExpr(call.aggregate("count", exp.Star()), BIGINT)
    values = [
        value
        for node in (first, *others)
        for value in ([e.value for e in expand_star(node, call.scope)] if is_star(node) else [bind(node, call.scope)])
    ]
    call.frames_distinct = len(values) == 1
    return _count(call, *values)


@function(
    "APPROX_COUNT_DISTINCT, APPROXIMATE_COUNT_DISTINCT, HLL", ANY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"}
)
def approximate_count(call: Call, first: BoundExpr, *others: BoundExpr) -> BoundExpr:
    """The exact count is a good estimate."""
    call.refuse_frames()
    call.distinct = True
    return _count(call, first, *others)


@function("COUNT_IF", BOOLEAN, role=FunctionKind.AGGREGATE)
def count_if(call: Call, condition: BoundExpr) -> BoundExpr:
    """It is a sum, so it is NULL over no rows."""
    return BoundExpr(call.aggregate("sum", sql.template("CASE WHEN $1 THEN 1 ELSE 0 END", condition.tree)), BIGINT)


@function("SUM", NUMERIC, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def total(call: Call, value: BoundExpr) -> BoundExpr:
    return as_sum_of(value, call.aggregate("sum", value.tree))


def as_sum_of(value: BoundExpr, summed: sql.Tree) -> BoundExpr:
    """`summed` is DuckDB's `sum` of `value`, with any FILTER and OVER around it."""
    if value.kind is Kind.FLOAT:
        marked(next(summed.find_all(exp.Anonymous, bfs=False)), Trait.FLOAT_SUM)
    return BoundExpr(summed, value.type.unbounded())


@function("AVG", NUMERIC, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def average(call: Call, value: BoundExpr) -> BoundExpr:
    if value.kind is Kind.FLOAT:
        return BoundExpr(call.aggregate("avg", value.tree), FLOAT)
    whole, rows = total(call, value), BoundExpr(call.aggregate("count", value.tree), BIGINT)
    if not call.window or (call.over.order and call.over.frame in (None, PEERS_SO_FAR)):
        return call.apply("/", whole, rows)
    # Over any other window, Snowflake keeps three more digits and cuts off the rest.
    type_ = number(scale=min(value.type.scale + _WINDOW_AVERAGE_DIGITS, MAX_PRECISION - 1))
    step = call.apply("*", rows, literal(Decimal(1).scaleb(-type_.scale)))
    divisible = sql.template("$1 - $1 % $2", sql.cast(whole.tree, type_), sql.cast(step.tree, type_))
    return BoundExpr(sql.cast(call.apply("/", BoundExpr(divisible, type_), rows).tree, type_), type_)


@function("MIN, MAX", ANY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def extreme(call: Call, value: BoundExpr) -> BoundExpr:
    [key] = comparable(call.context, [value], ordered=True)
    call.distinct = False
    if key is value.tree:
        return BoundExpr(call.aggregate(call.name.lower(), value.tree), value.type)
    return BoundExpr(call.aggregate(f"arg_{call.name.lower()}", value.tree, key), value.type)


@function("MIN_BY, MAX_BY", ANY, ANY, role=FunctionKind.AGGREGATE)
def value_at_extreme(call: Call, value: BoundExpr, by: BoundExpr) -> BoundExpr:
    [key] = comparable(call.context, [by], ordered=True)
    name = "arg_min_null" if call.name == "MIN_BY" else "arg_max_null"
    return BoundExpr(call.aggregate(name, value.tree, key, where=sql.template("$1 IS NOT NULL", by.tree)), value.type)


@function("ANY_VALUE", ANY, role=FunctionKind.AGGREGATE, clauses={"DISTINCT"})
def any_value(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(call.aggregate("any_value", value.tree), value.type)


@function("MODE", ANY, role=FunctionKind.AGGREGATE)
def mode(call: Call, value: BoundExpr) -> BoundExpr:
    call.refuse_frames()
    [key] = comparable(call.context, [value], ordered=False)
    if key is value.tree:
        return BoundExpr(call.aggregate("mode", value.tree), value.type)
    # Values that differ can have one key, such as 'a' and 'A' under a collation. They count together.
    pairs = call.aggregate("list", sql.call("row", key, value.tree), where=sql.template("$1 IS NOT NULL", value.tree))

    def commonest(pairs: sql.Tree) -> sql.Tree:
        keys = each(pairs, lambda pair: sql.call("struct_extract", pair, 1))
        return sql.template(
            "struct_extract(list_extract($1, list_position($2, list_aggr($2, 'mode'))), 2)", pairs, keys
        )

    return BoundExpr(once(commonest, pairs), value.type)


@function("GROUPING, GROUPING_ID", ANY)
def grouping(call: Call, *values: BoundExpr) -> BoundExpr:
    if not values:
        raise invalid(f"{call.name} needs at least one argument", Condition.UNDEFINED_FUNCTION)
    return BoundExpr(as_aggregate(sql.call("grouping", *(group_key(value, call.scope) for value in values))), BIGINT)


def _count(call: Call, *values: BoundExpr) -> BoundExpr:
    """Of the rows where none of `values` is NULL, or JSON's null."""
    values = tuple(call.apply("STRIP_NULL_VALUE", v) if v.kind is Kind.VARIANT else v for v in values)
    keys = [comparable(call.context, [value], ordered=False)[0] if call.distinct else value.tree for value in values]
    if len(keys) == 1:
        return BoundExpr(call.aggregate("count", *keys), BIGINT)
    complete = sql.all_of([sql.template("$1 IS NOT NULL", value.tree) for value in values])
    return BoundExpr(call.aggregate("count", sql.call("row", *keys), where=complete), BIGINT)
