"""Keeps a refresh right when a value depends on the order in which rows are read.

A delta rule finds the stored rows to replace by computing its input's old side again. That fails here:

    SELECT basket, COUNT(*) FROM (SELECT k, LISTAGG(item) AS basket FROM t GROUP BY k) GROUP BY basket

If the basket was 'ab' when it was stored and comes out as 'ba' now, the stored group 'ab' is never touched, and stays
for ever. Sums of floats, ties in MAX_BY and the value that stands for a collated key vary in the same way.

So this pass follows, from the top down, which columns decide the ids of stored rows. There are three outcomes:

- A value that is only stored, or only filtered by just before that, decides none. Its old side is never computed.
- An aggregate that does is made deterministic: it reads its rows in the order of their ids.
- Where DuckDB cannot be made to, as in a running sum of floats, the old side is not to be trusted, and the refresh
  compares the whole result with the stored rows. So it does if a filter reads the session, as with CURRENT_WAREHOUSE,
  since nothing records what that was.
"""

from collections.abc import Iterable, Set
from enum import Enum, auto

from sqlglot import exp

from snowpond.engine.compiler.changes.by_key import ByKey, Group, Window
from snowpond.engine.compiler.changes.joins import Join
from snowpond.engine.compiler.changes.operator import ID, Operator, Side
from snowpond.engine.compiler.changes.row_by_row import Filter, Lateral, Project, UnionAll, Unnest
from snowpond.engine.compiler.changes.scans import Constant, Scan
from snowpond.engine.compiler.ir.callouts import without_callouts
from snowpond.engine.compiler.ir.marks import ParameterKind, Trait, parameter_kinds
from snowpond.engine.duck import sql
from snowpond.engine.duck.marks import has_mark
from snowpond.engine.duck.sql import Tree

# DuckDB's functions. Any other aggregate is arithmetic on floats, and so depends on the order of its rows.
_ORDER_FREE = frozenset(
    {"count", "sum", "min", "max", "bool_and", "bool_or", "bit_and", "bit_or", "bit_xor", "histogram", "quantile_cont"}
    | {"rank", "dense_rank", "percent_rank", "cume_dist"}
)
_BY_POSITION = frozenset({"row_number", "ntile"})
_SELECTING = frozenset(
    {"list", "string_agg", "first", "any_value", "mode", "arg_min", "arg_max", "arg_min_null", "arg_max_null"}
)


class _OrderEffect(Enum):
    NONE = auto()
    ROUNDING = auto()
    """Only the last digits of a float depend on the order of rows."""
    VALUE = auto()


def make_deterministic(root: Operator) -> bool:
    """Orders the aggregates that need it, in place. Returns whether `root.touched_ids` can then be trusted."""
    match root:
        case Project() | Filter(reads_clock=False):
            return make_deterministic(root.input)
        case UnionAll():
            return all(make_deterministic(branch) for branch in root.branches)
        case Group():
            return _require(root.input, _read_by(root.keys.values()))
    return _require(root, set())


def with_ties_broken(window: exp.Window) -> Tree:
    """A function that counts rows must count equal ones in the same order in every refresh."""
    if not _counts_rows(window):
        return window
    keys = order.expressions if (order := window.args.get("order")) else ()
    return exp.Window(**{**window.args, "order": exp.Order(expressions=[*keys, _by_id()])})


def _require(operator: Operator, columns: Set[str]) -> bool:
    """Makes the operator's ids, and those of `columns` that it has, the same each time that they are computed."""
    match operator:
        case Scan() | Constant():
            return True
        case Project():
            return _require(operator.input, _read_by(v for name, v in operator.outputs.items() if name in columns))
        case Filter():
            condition = without_callouts(operator.conditions[Side.NEW], volatile_too=False)
            is_known = ParameterKind.SESSION not in parameter_kinds(condition)
            return is_known and _require(operator.input, columns | _read_by([condition]))
        case Unnest():
            return _require(operator.input, columns | set(operator.lists))
        case Lateral():
            return _require(operator.input, columns | _read_by([operator.join]))
        case Join():
            return all(_require(side, columns | _read_by([operator.on])) for side in (operator.left, operator.right))
        case UnionAll():
            places = [place for place, name in enumerate(operator.columns) if name in columns]
            return all(_require(branch, {branch.columns[place] for place in places}) for branch in operator.branches)
        case ByKey():
            return _require_by_key(operator, columns)
    raise TypeError(operator)


def _require_by_key(operator: ByKey, columns: Set[str]) -> bool:
    """A join may read one group in several refreshes, so a tie is settled even where it decides no id."""
    outputs, is_possible = dict(operator.outputs), True
    for name, call in operator.outputs.items():
        effect = _order_effect(call)
        if effect is _OrderEffect.VALUE or (effect is _OrderEffect.ROUNDING and name in columns):
            ordered = _ordered_by_id(call)
            outputs[name] = ordered or call
            is_possible &= ordered is not None or name not in columns
    operator.outputs = outputs
    needed = _read_by([*operator.keys.values(), *(call for name, call in outputs.items() if name in columns)])
    return _require(operator.input, needed | columns if isinstance(operator, Window) else needed) and is_possible


def _order_effect(call: Tree) -> _OrderEffect:
    function = _function(call)
    if not isinstance(function, exp.Anonymous):  # LAG, FIRST_VALUE and their kin
        return _OrderEffect.NONE if _counts_rows(call) else _OrderEffect.VALUE
    if function.name in _SELECTING:
        is_sorted_afterwards = function.name == "list" and _is_distinct(function)
        return _OrderEffect.NONE if is_sorted_afterwards else _OrderEffect.VALUE
    if function.name in _ORDER_FREE | _BY_POSITION and not has_mark(function, Trait.FLOAT_SUM):
        return _OrderEffect.NONE
    return _OrderEffect.ROUNDING


def _ordered_by_id(call: Tree) -> Tree | None:
    """The aggregate with `ORDER BY _id` inside it, unless DuckDB would refuse that, or take quadratic time."""
    function = _function(call)
    is_framed = isinstance(call, exp.Window) and call.args.get("order")
    if is_framed or not isinstance(function, exp.Anonymous) or _is_distinct(function):
        return None
    *arguments, last = function.expressions
    value, keys = (last.this, last.expressions) if isinstance(last, exp.Order) else (last, [])
    if _by_id() in keys:
        return call
    ordered = sql.call(function.name, *arguments, exp.Order(this=value, expressions=[*keys, _by_id()]))
    return sql.replaced(call, lambda node: ordered if node is function else None)


def _counts_rows(window: Tree) -> bool:
    function, frame = _function(window), window.args.get("spec")
    is_by_position = isinstance(function, exp.Anonymous) and function.name in _BY_POSITION
    return is_by_position or isinstance(function, exp.Lag | exp.Lead) or bool(frame and frame.text("kind") == "ROWS")


def _function(call: Tree) -> Tree:
    while isinstance(call, exp.Window | exp.Filter | exp.IgnoreNulls):
        call = call.this
    return call


def _is_distinct(function: Tree) -> bool:
    first = function.expressions[0]
    return isinstance(first.this if isinstance(first, exp.Order) else first, exp.Distinct)


def _by_id() -> Tree:
    return exp.Ordered(this=sql.column(ID))


def _read_by(trees: Iterable[Tree]) -> set[str]:
    return {column.name for tree in trees for column in tree.find_all(exp.Column)}
