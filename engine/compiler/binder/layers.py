"""Splits one SELECT into several, where DuckDB's would not do what Snowflake's does.

An alias stands for its tree, so a volatile one would be evaluated anew at each mention. A window may hold another, or
have a key that can fail. SEQ4 is a window to DuckDB, yet may stand in WHERE.

The cure is the same: compute the part in a SELECT below, and read it.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql

_ONCE = "once"
_LARGEST_REPEATED = 400
_LEAVES = (exp.Column, exp.Literal, exp.DataType, exp.Select)
_LATE_CLAUSES = ("expressions", "distinct", "qualify", "order")


def evaluated_once(value: Typed, context: Context) -> Typed:
    """`value`, so that all mentions of it in one SELECT share an evaluation, if that matters."""
    if isinstance(value.tree, exp.Column | exp.Literal) or _is_shared(value.tree):
        return value
    is_large = sql.is_larger(value.tree, _LARGEST_REPEATED)
    if not is_large and not sql.is_volatile(value.tree):
        return value
    shared = exp.Paren(this=value.tree, once=context.unique("e"), is_large=is_large)
    hash(shared)  # sqlglot keeps it, and would else hash each mention of each mention apart
    return replace(value, tree=shared)


def as_written(value: Typed) -> Typed:
    """`value` as it is bound when written out again, which is unlike a mention of it that is shared for its size."""
    is_large = value.tree.args.get("is_large") and not sql.is_volatile(value.tree)
    return replace(value, tree=value.tree.this) if is_large else value


def row_position() -> sql.Tree:
    """The number of a row of FROM, from 1. It may stand in any clause of a SELECT."""
    return exp.Window(this=sql.call("row_number"), over="OVER", position=True)


def is_aggregate(node: sql.Tree) -> bool:
    return isinstance(node, exp.Anonymous | exp.Filter) and "aggregate" in node.meta


def has_aggregate(tree: sql.Tree) -> bool:
    return any(map(is_aggregate, own_nodes(tree)))


def has_window(tree: sql.Tree) -> bool:
    return any(isinstance(node, exp.Window) and not _is_position(node) for node in own_nodes(tree))


def own_nodes(*trees: sql.Tree) -> Iterator[sql.Tree]:
    """Those outside subqueries. What is shared is entered only the first time."""
    seen: set[str] = set()
    pending = list(trees)
    while pending:
        yield (node := pending.pop())
        if isinstance(node, _LEAVES) or node.args.get(_ONCE) in seen:
            continue
        if _ONCE in node.args:
            seen.add(node.args[_ONCE])
        pending.extend(node.iter_expressions())


def layered(query: exp.Select, aliases: Collection[str], context: Context) -> exp.Select:
    """`aliases` are those of the query's sources."""
    special = [node for node in _nodes_of(query, *query.args) if _is_shared(node) or isinstance(node, exp.Window)]
    if not special:
        return query
    if parts := _needed_before_grouping(query):
        filters_parts = not parts.isdisjoint(_nodes_of(query, "where"))
        below = ("from_", "joins") if filters_parts else ("from_", "joins", "where")
        return _split(query, below, parts.__contains__, aliases, context)
    if parts := _needed_before_windows(query, special):
        keys = set(_group_keys(query.args.get("group")))
        below_windows = ("from_", "joins", "where", "group", "having")
        return _split(query, below_windows, lambda n: is_aggregate(n) or n in parts or n in keys, aliases, context)
    return query


def _needed_before_grouping(query: exp.Select) -> set[sql.Tree]:
    early = [*_nodes_of(query, "where", "group")]
    early += [n for each in _nodes_of(query, "having", *_LATE_CLAUSES) if is_aggregate(each) for n in own_nodes(each)]
    return {node for node in early if _is_position(node) or (_is_shared(node) and not node.args["is_large"])}


def _needed_before_windows(query: exp.Select, special: list[sql.Tree]) -> set[sql.Tree]:
    windows = [node for node in special if isinstance(node, exp.Window)]
    nested = {n for w in windows for n in own_nodes(w) if isinstance(n, exp.Window) and n is not w}
    mentions = Counter(filter(_is_shared, _nodes_of(query, *_LATE_CLAUSES)))
    keys = [key for w in windows for key in (*w.args.get("partition_by", ()), *_ordered_by(w)) if _has_effects(key)]
    return {*nested, *keys} | {node for node, count in mentions.items() if count > 1}


def _ordered_by(window: exp.Window) -> list[sql.Tree]:
    return [key.this for key in order.expressions] if (order := window.args.get("order")) else []


def _has_effects(tree: sql.Tree) -> bool:
    """DuckDB refuses such a key in a window, and to DuckDB, failing is an effect."""
    return sql.is_volatile(tree) or sql.can_fail(tree)


def _split(
    query: exp.Select,
    below: Collection[str],
    is_computed_below: Callable[[sql.Tree], bool],
    aliases: Collection[str],
    context: Context,
) -> exp.Select:
    alias, slots = context.unique("s"), dict[sql.Tree, str]()

    def read(node: sql.Tree) -> sql.Tree:
        return sql.column(slots.setdefault(node, context.unique("o")), alias)

    def swap_column(node: sql.Tree) -> sql.Tree | None:
        return read(node) if isinstance(node, exp.Column) and node.table in aliases else None

    def swap(node: sql.Tree) -> sql.Tree | None:
        if isinstance(node, exp.Select):
            return sql.replaced(node, swap_column)
        return read(node) if is_computed_below(node) else swap_column(node)

    above = {
        key: [sql.replaced(each, swap) for each in part] if isinstance(part, list) else sql.replaced(part, swap)
        for key, part in query.args.items()
        if part and key not in below
    }
    items = [sql.alias(node, slot) for node, slot in slots.items()]
    inner = layered(exp.Select(expressions=items, **{key: query.args.get(key) for key in below}), aliases, context)
    return layered(exp.Select(**above, from_=exp.From(this=sql.aliased(inner, alias))), [alias], context)


def _group_keys(node: sql.Tree | None) -> Iterator[sql.Tree]:
    if isinstance(node, exp.Group | exp.Rollup | exp.Cube | exp.GroupingSets | exp.Tuple):
        for each in node.expressions:
            yield from _group_keys(each)
    elif node:
        yield node


def _is_position(node: sql.Tree) -> bool:
    return isinstance(node, exp.Window) and "position" in node.args


def _is_shared(node: sql.Tree) -> bool:
    return _ONCE in node.args


def _nodes_of(query: exp.Select, *clauses: str) -> Iterator[sql.Tree]:
    parts = (query.args.get(key) for key in clauses if key not in ("from_", "joins"))
    return own_nodes(*(each for part in parts if part for each in (part if isinstance(part, list) else [part])))
