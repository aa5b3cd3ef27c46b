"""Functions that choose between values, and the three-valued logic functions."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.types import BOOLEAN, FLOAT, NUMERIC_KINDS, TEXT, Kind
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, define, function
from snowpond.engine.compiler.binder.predicates import chosen, chosen_by_value, compare
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.conversions.rules import unified
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql
from snowpond.engine.duck.workarounds import lazy_coalesce

_NULL = literal(None)


@function("COALESCE", ANY)
def coalesce(call: Call, first: BoundExpr, second: BoundExpr, *rest: BoundExpr) -> BoundExpr:
    values = unified(call.context, [first, second, *rest])
    return BoundExpr(lazy_coalesce(*(value.tree for value in values)), values[0].type)


@function("NVL, IFNULL", ANY)
def if_null(call: Call, value: BoundExpr, substitute: BoundExpr) -> BoundExpr:
    return coalesce(call, value, substitute)


@function("ZEROIFNULL", NUMERIC)
def zero_if_null(call: Call, value: BoundExpr) -> BoundExpr:
    return coalesce(call, value, literal(0))


@function("IFF", BOOLEAN, ANY)
def iff(call: Call, condition: BoundExpr, if_true: BoundExpr, otherwise: BoundExpr) -> BoundExpr:
    return chosen([condition.tree], [if_true, otherwise], call.scope)


@function("NVL2", ANY)
def if_not_null(call: Call, value: BoundExpr, if_set: BoundExpr, if_null: BoundExpr) -> BoundExpr:
    return chosen([sql.template("$1 IS NULL", value.tree)], [if_null, if_set], call.scope)


@function("DECODE", ANY)
def decode(call: Call, value: BoundExpr, search: BoundExpr, result: BoundExpr, *more: BoundExpr) -> BoundExpr:
    *pairs, default = (search, result, *more) if len(more) % 2 else (search, result, *more, _NULL)
    return chosen_by_value(exp.NullSafeEQ, value, pairs[::2], [*pairs[1::2], default], call.scope)


@function("NULLIF", ANY)
def null_if(call: Call, value: BoundExpr, other: BoundExpr) -> BoundExpr:
    if value.kind is Kind.NULL:
        return value
    one, another = comparable(call.context, [value, other], ordered=False)
    if one is value.tree:
        return BoundExpr(sql.call("nullif", one, another), value.type)
    return BoundExpr(sql.template("CASE WHEN $1 = $2 THEN NULL ELSE $3 END", one, another, value.tree), value.type)


@function("NULLIFZERO", NUMERIC)
def null_if_zero(call: Call, value: BoundExpr) -> BoundExpr:
    return null_if(call, value, literal(0))


@function("EQUAL_NULL", ANY)
def equal_null(call: Call, left: BoundExpr, right: BoundExpr) -> BoundExpr:
    return BoundExpr(compare(exp.NullSafeEQ, [left], [right], call.scope), BOOLEAN)


@function("GREATEST_IGNORE_NULLS, LEAST_IGNORE_NULLS", ANY)
def extreme_of_known(call: Call, first: BoundExpr, *rest: BoundExpr) -> BoundExpr:
    values = _candidates(call, first, rest)
    return BoundExpr(_extreme(call, values), values[0].type)


@function("GREATEST, LEAST", ANY)
def extreme(call: Call, first: BoundExpr, *rest: BoundExpr) -> BoundExpr:
    values = _candidates(call, first, rest)
    unknown = sql.any_of([exp.Is(this=sql.operand(value.tree), expression=exp.Null()) for value in values])
    return BoundExpr(sql.case([(unknown, exp.Null())], _extreme(call, values)), values[0].type)


@function("REGR_VALX", FLOAT)
def regr_valx(call: Call, y: BoundExpr, x: BoundExpr) -> BoundExpr:
    return if_not_null(call, y, x, _NULL)


@function("REGR_VALY", FLOAT)
def regr_valy(call: Call, y: BoundExpr, x: BoundExpr) -> BoundExpr:
    return if_not_null(call, x, y, _NULL)


def _truth(call: Call, value: BoundExpr) -> BoundExpr:
    """These functions round a number before they ask whether it is zero."""
    return call.coerce(value if value.kind is Kind.BOOLEAN else call.apply("ROUND", value), BOOLEAN)


define("BOOLAND", _truth, _truth, returns=BOOLEAN, sql="$1 AND $2")
define("BOOLOR", _truth, _truth, returns=BOOLEAN, sql="$1 OR $2")
define("BOOLXOR", _truth, _truth, returns=BOOLEAN, sql="$1 <> $2")
define("BOOLNOT", _truth, returns=BOOLEAN, sql="NOT $1")


def _candidates(call: Call, first: BoundExpr, rest: Sequence[BoundExpr]) -> list[BoundExpr]:
    """If the first is a string, numbers among the rest are taken as strings."""
    if first.kind is Kind.TEXT:
        rest = [call.cast(value, TEXT) if value.kind in NUMERIC_KINDS else value for value in rest]
    return unified(call.context, [first, *rest])


def _extreme(call: Call, values: Sequence[BoundExpr]) -> sql.Tree:
    name = call.name.partition("_")[0].lower()
    keys = comparable(call.context, values, ordered=True)
    best = sql.call(name, *keys)
    if all(key is value.tree for key, value in zip(keys, values, strict=True)):
        return best
    return sql.case(
        (exp.EQ(this=sql.operand(key), expression=best), value.tree) for key, value in zip(keys, values, strict=True)
    )
