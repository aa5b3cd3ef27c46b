"""Outer joins that are written in WHERE, with `(+)` after the columns of the table that may have no row."""

from collections import defaultdict
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.compiler.binder.expressions import bind, condition
from snowpond.engine.compiler.binder.joins import sources_read
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_source
from snowpond.engine.duck import sql
from snowpond.engine.duck.workarounds import must_end_its_select
from snowpond.engine.syntax.trees import spelling


def has_join_marks(node: exp.Expr) -> bool:
    return bool(_marked_columns(node))


def bind_marked_joins(
    first: exp.Expr, joins: Sequence[exp.Join], conditions: Sequence[exp.Expr], scope: Scope
) -> tuple[dict[str, Any], list[exp.Expr]]:
    """The `from_` and `joins` of a Select, and the conditions that have no mark."""
    if any(part for join in joins for key, part in join.args.items() if key != "this"):
        raise invalid("(+) cannot be used in a query that has JOIN", Condition.SYNTAX)
    trees = [add_source(node, scope) for node in (first, *(join.this for join in joins))]
    by_alias = {source.alias: tree for source, tree in zip(scope.sources, trees, strict=True)}
    outer: defaultdict[str, list[sql.Tree]] = defaultdict(list)
    scope.allows_join_marks = True
    for node in filter(has_join_marks, conditions):
        marked = {a for column in _marked_columns(node) for a in sources_read(bind(column, scope).tree, scope.sources)}
        if len(marked) != 1 or node.find(exp.Or):
            raise invalid(f"(+) must mark one table, and cannot be used with OR: {spelling(node)}", Condition.SYNTAX)
        outer[marked.pop()].append(condition(node, scope))
    scope.allows_join_marks = False
    needs = {alias: sources_read(sql.all_of(on), scope.sources) - {alias} for alias, on in outer.items()}
    try:
        optional = [alias for alias in TopologicalSorter(needs).static_order() if alias in outer]
    except CycleError:
        raise invalid("Outer join predicates form a cycle", Condition.SYNTAX) from None
    leading, *others = [alias for alias in by_alias if alias not in outer] + optional
    if leading in outer:
        raise invalid("(+) cannot mark every table", Condition.SYNTAX)
    bound = [exp.Join(this=by_alias[a], on=sql.all_of(outer[a]), side="LEFT" if a in needs else None) for a in others]
    if any(map(must_end_its_select, bound[:-1])):
        raise unsupported("A subquery in a condition with (+), beside another outer join", "Write it with LEFT JOIN.")
    return {"from_": exp.From(this=by_alias[leading]), "joins": bound}, [c for c in conditions if not has_join_marks(c)]


def _marked_columns(node: exp.Expr) -> list[exp.Expr]:
    return [part for part in node.walk(prune=lambda part: isinstance(part, exp.Query)) if part.args.get("join_mark")]
