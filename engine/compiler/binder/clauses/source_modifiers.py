"""SAMPLE, PIVOT and UNPIVOT: clauses that follow an item of FROM, and make other rows of it."""

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import FLOAT
from snowpond.engine.compiler.binder.clauses.pivots import pivot, unpivot
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.selects import select_entries
from snowpond.engine.compiler.binder.sources import add_aliased, add_source, source_modifier
from snowpond.engine.compiler.binder.split_selects import row_position
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import volatile
from snowpond.engine.syntax.trees import only, without

_LARGEST = {"percent": 100, "size": 1_000_000, "seed": 2**31 - 1}
_HASH_RANGE = 10**9


@source_modifier
def add_reshaped(node: exp.Expr, scope: Scope) -> sql.Tree:
    steps = [*filter(None, [node.args.get("sample")]), *(node.args.get("pivots") or ())]
    own = replace(scope, sources=[], columns=[], later_aliases={})
    source = add_source(without(node, "sample", "pivots", "joins"), own)
    path = own.sources[0].path
    for step in steps:
        reshape = _sample if isinstance(step, exp.TableSample) else unpivot if step.args.get("unpivot") else pivot
        rows = reshape(step, source, own)
        own = scope if step is steps[-1] else replace(own, sources=[], columns=[])
        source = add_aliased(rows, path, step, own)
    return source


def _sample(node: exp.Expr, source: sql.Tree, scope: Scope) -> BoundRelation:
    only(node, "method", *_LARGEST)
    method, from_ = node.text("method").upper(), exp.From(this=source)
    if method not in ("", "BERNOULLI", "ROW", "SYSTEM", "BLOCK"):
        raise invalid(
            f"Syntax error: unexpected '{method}', expected BERNOULLI, ROW, SYSTEM or BLOCK", Condition.SYNTAX
        )
    given = {key: _number(node.args[key], largest, scope) for key, largest in _LARGEST.items() if node.args.get(key)}
    if "size" in given:
        if "seed" in given or method in ("SYSTEM", "BLOCK"):
            raise invalid("A sample of a fixed size can have neither SYSTEM, BLOCK nor a seed", Condition.SYNTAX)
        shuffled = exp.Order(expressions=[exp.Ordered(this=volatile(sql.call("random")))])
        limit = exp.Limit(expression=sql.literal(int(given["size"])))
        return select_entries(scope.columns, scope, from_=from_, order=shuffled, limit=limit)
    if "percent" not in given:
        raise invalid("SAMPLE needs a probability or a number of rows", Condition.SYNTAX)
    draw = volatile(sql.call("random"))
    if "seed" in given:
        draw = sql.template("hash($1 + hash($2) % $3) % $3 / $3", row_position(), int(given["seed"]), _HASH_RANGE)
    chosen = exp.Where(this=sql.template("$1 < $2", draw, given["percent"] / 100))
    return select_entries(scope.columns, scope, from_=from_, where=chosen)


def _number(node: exp.Expr, largest: int, scope: Scope) -> float:
    context = scope.context
    value = bind(node, Scope(context))
    number = context.constant(value if isinstance(value.literal, int) else cast(context, value, FLOAT), "SAMPLE")
    if number is None or not 0 <= number <= largest:
        raise invalid(f"Invalid number {number} in SAMPLE: it must be from 0 to {largest}", Condition.INVALID_ARGUMENT)
    return float(number)
