"""Which columns of a query can never be NULL, for the clients that are told. In any doubt, a column is nullable."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.compiler.binder.scope import Entry, Scope
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation


def with_not_null(
    rows: BoundRelation, items: Sequence[Entry], clauses: Mapping[str, Any], scope: Scope
) -> BoundRelation:
    """`rows` are a SELECT of `items` from the `from_` and `joins` in `clauses`, without grouping sets."""
    preserved = _never_padded(clauses)
    columns = {(each.alias, slot) for each in scope.sources if each.alias in preserved for slot in each.not_null}

    def is_not_null(value: BoundExpr) -> bool:
        if isinstance(value.tree, exp.Column):
            return (value.tree.table, value.tree.name) in columns
        return value.is_literal and value.literal is not None

    slots = (field.slot for field, item in zip(rows.fields, items, strict=True) if is_not_null(item.value))
    return replace(rows, not_null=frozenset(slots))


def _never_padded(clauses: Mapping[str, Any]) -> set[str]:
    """The aliases of the sources that no outer join fills with NULLs."""
    if "from_" not in clauses:
        return set()
    aliases = {clauses["from_"].this.alias}
    for join in clauses.get("joins", ()):
        if join.side in ("RIGHT", "FULL"):
            aliases.clear()
        if join.side in ("", "RIGHT"):
            aliases.add(join.this.alias)
    return aliases
