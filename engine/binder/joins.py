"""FROM, with its joins."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from snowpond.engine.binder.expressions import condition
from snowpond.engine.binder.grouping import refuse_aggregates
from snowpond.engine.binder.predicates import compare
from snowpond.engine.binder.scope import Entry, Scope
from snowpond.engine.binder.sources import add_source
from snowpond.engine.binder.typed import Typed
from snowpond.engine.conversions.rules import unified
from snowpond.engine.duck import sql
from snowpond.engine.errors import unsupported
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.trees import only


def bind_from(first: exp.Expr, joins: Sequence[exp.Join], scope: Scope) -> dict[str, Any]:
    """Add the sources to `scope`, and return the `from_` and `joins` of a Select."""
    tree = add_source(first, scope)
    return {
        "from_": exp.From(this=tree),
        "joins": [_bind_join(j, scope) for j in (*(first.args.get("joins") or ()), *joins)],
    }


def _bind_join(node: exp.Join, scope: Scope) -> exp.Join:
    only(node, "this", "on", "using", "side", "kind")
    if node.kind not in ("", "INNER", "OUTER", "CROSS"):
        raise unsupported(f"{node.kind} JOIN")
    left_count = len(scope.columns)
    tree = add_source(node.this, scope)
    if using := node.args.get("using"):
        on = _merge_columns([Ident.of(name) for name in using], left_count, node.side, scope)
    else:
        on = refuse_aggregates(condition(node.args["on"], scope), "ON") if node.args.get("on") else exp.true()
    return exp.Join(this=tree, on=on, side=node.side or None)


def _merge_columns(names: Sequence[Ident], left_count: int, side: str, scope: Scope) -> sql.Tree:
    """USING: each pair of columns becomes one, at the front. Returns the condition."""
    sides = [Scope(scope.context, columns=part) for part in (scope.columns[:left_count], scope.columns[left_count:])]
    pairs = [[each.get(Name((name,))) for each in sides] for name in names]
    others = [entry for entry in scope.columns if not any(entry is used for pair in pairs for used in pair)]
    scope.columns = [*(_merged(left, right, side, scope) for left, right in pairs), *others]
    return compare(exp.EQ, [left.value for left, _ in pairs], [right.value for _, right in pairs], scope)


def _merged(left: Entry, right: Entry, side: str, scope: Scope) -> Entry:
    if side != "FULL":
        return right if side == "RIGHT" else left
    one, other = unified(scope.context, [left.value, right.value])
    return replace(left, value=Typed(sql.call("coalesce", one.tree, other.tree), one.type))
