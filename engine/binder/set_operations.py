"""UNION, INTERSECT, EXCEPT and VALUES: rows from several places, under common types."""

from sqlglot import exp

from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.queries import bind_query, binds_query, converted
from snowpond.engine.binder.scope import Scope
from snowpond.engine.binder.selects import MODIFIERS, ordered_and_limited
from snowpond.engine.binder.typed import Field, Rows, Typed
from snowpond.engine.conversions.rules import common_type, unified
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.syntax.trees import only


@binds_query(exp.Union, exp.Intersect, exp.Except)
def bind_set_operation(node: exp.SetOperation, scope: Scope) -> Rows:
    only(node, "this", "expression", "distinct", *MODIFIERS)
    left, right = bind_query(node.this, scope), bind_query(node.expression, scope)
    if len(left.fields) != len(right.fields):
        counts = f"{len(left.fields)} and {len(right.fields)}"
        raise invalid(f"The branches of {node.key.upper()} have different numbers of columns: {counts}", State.SYNTAX)
    types = [common_type([one.type, other.type]) for one, other in zip(left.fields, right.fields, strict=True)]
    left, right = (converted(scope.context, side, types) for side in (left, right))
    tree = type(node)(this=left.tree, expression=right.tree, distinct=node.args.get("distinct"))
    return ordered_and_limited(Rows(tree, left.fields), node, scope)


@binds_query(exp.Values)
def bind_values(node: exp.Values, scope: Scope) -> Rows:
    only(node, "expressions", "alias", "joins")
    rows = [[bind(cell, scope) for cell in row] for row in value_rows(node)]
    return values_of([unified(scope.context, column) for column in zip(*rows, strict=True)], scope)


def value_rows(node: exp.Values) -> list[list[exp.Expr]]:
    rows = [row.expressions if isinstance(row, exp.Tuple) else [row] for row in node.expressions]
    if not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise invalid("All rows of VALUES must have the same number of values", State.SYNTAX)
    return rows


def values_of(columns: list[list[Typed]], scope: Scope) -> Rows:
    """VALUES, from columns that each have one type."""
    unique = scope.context.unique
    fields = [Field(f"COLUMN{position}", column[0].type, unique("o")) for position, column in enumerate(columns, 1)]
    alias = exp.TableAlias(this=sql.name(unique("s")), columns=[sql.name(field.slot) for field in fields])
    tuples = [exp.Tuple(expressions=[cell.tree for cell in row]) for row in zip(*columns, strict=True)]
    items = [sql.alias(sql.cast(sql.column(field.slot, alias.name), field.type), field.slot) for field in fields]
    return Rows(sql.select(items, exp.Values(expressions=tuples, alias=alias)), fields)
