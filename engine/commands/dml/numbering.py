"""Numbers new rows by the places of the rows that they come from, so that DuckDB can write them on every core."""

from sqlglot import exp

from snowpond.engine.compiler.binder.split_selects import own_nodes
from snowpond.engine.compiler.ir.marks import Trait
from snowpond.engine.compiler.ir.table_scans import scanned_table
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import is_aggregate
from snowpond.engine.duck.marks import has_mark
from snowpond.engine.storage.deltas import ORDINAL

_ROW_BY_ROW = frozenset({"expressions", "from_", "where"})


def with_ordinals(query: sql.Tree) -> sql.Tree | None:
    """The query with one more column, `ORDINAL`, if it only filters and projects one stored table."""
    clauses = {key for key, clause in query.args.items() if clause}
    if not isinstance(query, exp.Select) or "from_" not in clauses or not clauses <= _ROW_BY_ROW:
        return None
    source = query.args["from_"].this
    changes_count = any(is_aggregate(node) or has_mark(node, Trait.UNNEST) for node in own_nodes(*query.expressions))
    if changes_count or scanned_table(source) is None or source.args.get("sample") or source.args.get("joins"):
        return None
    # A statement has 2**32 row ids, and the cast fails beyond them.
    place = sql.template("CAST($1 AS UINTEGER)", sql.column("rowid", source.alias_or_name))
    return exp.Select(**{**query.args, "expressions": [*query.expressions, sql.alias(place, ORDINAL)]})
