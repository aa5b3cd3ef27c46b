"""The OVER clause: partitions, order and frame."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.ordering import sort_keys
from snowpond.engine.binder.scope import Scope
from snowpond.engine.conversions.comparing import comparable
from snowpond.engine.duck import sql
from snowpond.engine.errors import SqlError, State, invalid
from snowpond.engine.syntax.trees import only, spelling
from snowpond.engine.types import NUMERIC_KINDS, TIMESTAMP_KINDS, Kind

WHOLE_PARTITION = exp.WindowSpec(
    kind="ROWS", start="UNBOUNDED", start_side="PRECEDING", end="UNBOUNDED", end_side="FOLLOWING"
)
_INTERVALS = {
    spelled: (function, factor)
    for function, factor, spellings in (
        ("to_years", 1, "YEAR YEARS Y YY YYY YYYY YR YRS"),
        ("to_months", 3, "QUARTER QUARTERS Q QTR QTRS"),
        ("to_months", 1, "MONTH MONTHS MM MON MONS"),
        ("to_days", 7, "WEEK WEEKS W WK WEEKOFYEAR WOY WY"),
        ("to_days", 1, "DAY DAYS D DD DAYOFMONTH"),
        ("to_hours", 1, "HOUR HOURS H HH HR HRS"),
        ("to_minutes", 1, "MINUTE MINUTES M MI MIN MINS"),
        ("to_seconds", 1, "SECOND SECONDS S SEC SECS"),
        ("to_milliseconds", 1, "MILLISECOND MILLISECONDS MS MSEC"),
        ("to_microseconds", 1, "MICROSECOND MICROSECONDS US USEC"),
    )
    for spelled in spellings.split()
}


def over(function: sql.Tree, window: exp.Window, scope: Scope, default: exp.WindowSpec | None = None) -> sql.Tree:
    """`default` is the frame if none is written, where that is not the standard's."""
    only(window, "this", "partition_by", "order", "spec", "over", "first")
    partitions = [bind(node, scope) for node in window.args.get("partition_by") or ()]
    order, spec = window.args.get("order"), window.args.get("spec")
    return exp.Window(
        this=function,
        partition_by=[comparable(scope.context, [value], ordered=False)[0] for value in partitions],
        order=order and exp.Order(expressions=sort_keys(order, scope)),
        spec=_frame(spec, order.expressions if order else (), scope) if spec else default,
        over="OVER",
    )


def _frame(spec: exp.WindowSpec, order: Sequence[exp.Expr], scope: Scope) -> exp.WindowSpec:
    only(spec, "kind", "start", "start_side", "end", "end_side")
    kind = spec.text("kind").upper()
    if not order:
        raise _invalid_frame("it requires an ORDER BY clause")
    if kind not in ("ROWS", "RANGE") or not spec.args.get("start"):
        raise _invalid_frame(spelling(spec))
    parts: dict[str, object] = {}
    for key in ("start", "end"):
        bound, side = spec.args.get(key) or "CURRENT ROW", spec.text(f"{key}_side").upper()
        if (bound == "CURRENT ROW") == bool(side):
            raise _invalid_frame(spelling(spec))
        parts |= {key: bound if isinstance(bound, str) else _offset(bound, kind, order, scope), f"{key}_side": side}
    sides = [("PRECEDING", "", "FOLLOWING").index(str(parts[key])) for key in ("start_side", "end_side")]
    if (
        sides[0] > sides[1]
        or ("UNBOUNDED", 2) == (parts["start"], sides[0])
        or ("UNBOUNDED", 0) == (parts["end"], sides[1])
    ):
        raise _invalid_frame("it cannot start after it ends")
    return exp.WindowSpec(kind=kind, **parts)


def _offset(node: exp.Expr, kind: str, order: Sequence[exp.Expr], scope: Scope) -> sql.Tree:
    if kind == "RANGE":
        if len(order) != 1:
            raise _invalid_frame("RANGE with an offset allows only one ORDER BY expression")
        ordered_by = bind(order[0].this, scope).type
        if ordered_by.kind not in ({*TIMESTAMP_KINDS, Kind.DATE} if isinstance(node, exp.Interval) else NUMERIC_KINDS):
            raise _invalid_frame(f"the offset {spelling(node)} does not go with ORDER BY a {ordered_by}")
        if isinstance(node, exp.Interval):
            return _interval(node)
    value = bind(node, scope)
    offset = scope.context.constant(value, "A window frame") if value.kind in NUMERIC_KINDS else None
    if offset is None or offset < 0 or (kind == "ROWS" and offset != int(offset)):
        raise _invalid_frame(f"the offset {spelling(node)} is not an unsigned constant")
    return sql.literal(offset)


def _interval(node: exp.Interval) -> sql.Tree:
    count, unit = node.name.strip(), node.text("unit").upper() or "SECOND"
    if not count.isdecimal() or unit not in _INTERVALS:
        raise _invalid_frame(f"{spelling(node)} is not an unsigned count of one unit")
    function, factor = _INTERVALS[unit]
    return sql.call(function, int(count) * factor)


def _invalid_frame(why: str) -> SqlError:
    return invalid(f"Invalid window frame: {why}", State.SYNTAX)
