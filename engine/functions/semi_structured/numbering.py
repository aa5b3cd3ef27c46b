"""The column SEQ, which tells apart the rows that FLATTEN and its kin were given, even equal ones.

A lateral query sees only values, so the items of FROM before it number their rows. That has a cost, which only the
queries that may read SEQ pay.
"""

from dataclasses import replace
from functools import reduce

from sqlglot import exp

from snowpond.engine.binder.scope import Entry, Scope
from snowpond.engine.binder.sources import add_source, special_source
from snowpond.engine.binder.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.syntax.trees import call_name
from snowpond.engine.types import BIGINT

_WITH_SEQ = frozenset({"FLATTEN", "SPLIT_TO_TABLE", "STRTOK_SPLIT_TO_TABLE"})
_ROW_NUMBER = "row number"
_MOST_IN_ORDER = 4
"""So many numbers of nine digits fit in one NUMBER."""


def input_number(scope: Scope) -> sql.Tree:
    numbers = [
        sql.call("coalesce", entry.value.tree, 0)
        for source in scope.sources
        for entry in source.entries
        if entry.hidden and entry.name == _ROW_NUMBER
    ]
    if len(numbers) > _MOST_IN_ORDER:
        return sql.call("hash", *numbers)
    join = "CAST($1 AS HUGEINT) * 1000000000 + $2"
    return reduce(lambda high, low: sql.template(join, high, low), numbers or [sql.literal(1)])


@special_source
def numbered_source(node: exp.Expr, scope: Scope) -> sql.Tree | None:
    if not _is_before_seq(node):
        return None
    count, copy = len(scope.sources), node.copy()
    copy.parent = node.parent and node.parent.parent  # in the same query but not in FROM, so it does not come back here
    tree = add_source(copy, scope)
    if len(scope.sources) != count + 1:
        return tree
    source, slot = scope.sources[-1], scope.context.unique("o")
    number = Entry(_ROW_NUMBER, Typed(sql.column(slot, source.alias), BIGINT), hidden=True)
    scope.sources[-1] = replace(source, entries=[*source.entries, number])
    return sql.aliased(
        sql.select([exp.Star(), sql.alias(sql.template("row_number() OVER ()"), slot)], tree), source.alias
    )


def may_be_read(column: str, call: exp.Expr) -> bool:
    """Whether the query that `call` stands in could read its column of this name."""
    return any(_may_name(column, node) for node in (call.parent_select or call.root()).walk())


def _is_before_seq(node: exp.Expr) -> bool:
    holder = node.parent
    if not isinstance(holder, exp.From | exp.Join) or (query := holder.parent) is None:
        return False
    later = (query.args.get("joins") or [])[(holder.index or 0) + 1 if isinstance(holder, exp.Join) else 0 :]
    calls = [join.this.find(exp.Anonymous) for join in later if isinstance(join.this, exp.Lateral | exp.TableFromRows)]
    return any(call and call_name(call) in _WITH_SEQ and may_be_read("SEQ", call) for call in calls)


def _may_name(column: str, node: exp.Expr) -> bool:
    if isinstance(node, exp.Star):
        return not (isinstance(node.parent, exp.Anonymous) and call_name(node.parent) == "COUNT")
    if isinstance(node, exp.TableAlias):
        return bool(node.columns)
    is_named = isinstance(node, exp.Identifier) and node.name.upper() == column
    return is_named or isinstance(node, exp.Parameter | exp.DynamicIdentifier | exp.Pivot)
