"""Random numbers and strings. A distribution is a pure function of its generator argument."""

from bisect import bisect
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate
from string import ascii_letters, digits

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, DEFAULT_TEXT_LENGTH, FLOAT, INT, TEXT, Kind
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.conversions.rules import unified
from snowpond.engine.compiler.functions.numbers.operands import NUMERIC
from snowpond.engine.compiler.functions.strings.hashes import INT64, signed
from snowpond.engine.compiler.functions.strings.operands import checked
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import volatile

_MOST_RANKS = 16_777_215
_FRACTION = "(CAST(hash(hash(CAST($1 AS HUGEINT), $2)) >> 11 AS DOUBLE) + 0.5) / 9007199254740992"
_LETTERS = """
    list_aggr(list_transform(
        range($1), lambda place: substr($3, 1 + CAST(hash(hash(CAST($2 AS HUGEINT), place)) % 62 AS BIGINT), 1)
    ), 'string_agg', '')
"""


@function("RANDOM", INT)
def random(call: Call, seed: BoundExpr | None = None) -> BoundExpr:
    """With a seed, the value follows from the row's position, so two calls for one row agree."""
    if seed is not None:
        call.constant(seed)
        position = call.apply("SEQ8").tree
        # Outside a GENERATOR the position takes a window function, which not every clause may have.
        if not position.find(exp.Window) or _is_repeated(call):
            return BoundExpr(signed(sql.template("hash(hash($1, $2))", seed.exact(), position)), INT64)
    return BoundExpr(signed(sql.call("hash", volatile(sql.call("random")))), INT64)


@function("UNIFORM", NUMERIC, NUMERIC, INT)
def uniform(call: Call, low: BoundExpr, high: BoundExpr, generator: BoundExpr) -> BoundExpr:
    low, high = unified(call.context, [low, high])
    least, most = call.constant(low), call.constant(high)
    if least is None or most is None or least > most:
        raise invalid("The minimum of UNIFORM must not exceed its maximum", Condition.INVALID_ARGUMENT)
    if low.kind is Kind.FLOAT:
        return BoundExpr(sql.template("$1 + $2 * $3", least, most - least, _fraction(generator)), FLOAT)
    unit = Decimal(1).scaleb(-low.type.scale)
    step = "$1 + CAST(CAST(floor($2 * $3) AS HUGEINT) AS DECIMAL(38, 0)) * $4"
    tree = sql.template(step, low.tree, float((most - least) / unit + 1), _fraction(generator), unit)
    return BoundExpr(sql.cast(tree, low.type), low.type)


@function("NORMAL", FLOAT, FLOAT, INT)
def normal(call: Call, mean: BoundExpr, stddev: BoundExpr, generator: BoundExpr) -> BoundExpr:
    box_muller = f"$3 + $4 * sqrt(-2 * ln({_FRACTION})) * cos(2 * pi() * {_FRACTION.replace('$2', '1')})"
    return BoundExpr(sql.template(box_muller, generator.tree, 0, mean.tree, stddev.tree), FLOAT)


@function("ZIPF", FLOAT, BIGINT, INT)
def zipf(call: Call, exponent: BoundExpr, count: BoundExpr, generator: BoundExpr) -> BoundExpr:
    ranks = checked(count, 1, _MOST_RANKS, f"the number of elements must be from 1 to {_MOST_RANKS}")
    return BoundExpr(call.python(_zipf, float(call.constant(exponent) or 0), ranks, _fraction(generator)), BIGINT)


@function("RANDSTR", BIGINT, INT)
def random_string(call: Call, length: BoundExpr, generator: BoundExpr) -> BoundExpr:
    size = checked(length, 0, DEFAULT_TEXT_LENGTH, "the length is out of range")
    letters = f"CASE WHEN $1 > 0 AND $2 IS NOT NULL THEN {_LETTERS} WHEN $2 IS NOT NULL AND $1 = 0 THEN '' END"
    return BoundExpr(sql.template(letters, size, generator.tree, digits + ascii_letters), TEXT)


def _is_repeated(call: Call) -> bool:
    select = call.node and call.node.parent_select
    return select is not None and sum(node == call.node for node in select.find_all(exp.Anonymous)) > 1


def _fraction(generator: BoundExpr) -> sql.Tree:
    """Evenly spread between 0 and 1, both excluded."""
    return sql.template(_FRACTION, generator.tree, 0)


@callback("DOUBLE", "BIGINT", "DOUBLE", returns="BIGINT")
def _zipf(exponent: float, count: int, fraction: float) -> int:
    weights = _cumulative_weights(exponent, count)
    return bisect(weights, fraction * weights[-1], hi=count - 1) + 1


@lru_cache(maxsize=4)
def _cumulative_weights(exponent: float, count: int) -> list[float]:
    return list(accumulate(rank**-exponent for rank in range(1, count + 1)))
