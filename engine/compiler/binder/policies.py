"""Applies a relation's row access policy, and then its masks, to its rows.

With a row access policy on REGION (c1) and a mask on PHONE (c2), the table t7 is read as:

    SELECT c1 AS o4, CASE WHEN $role = 'NURSE' THEN c2 ELSE '***' END AS o5
    FROM (SELECT CASE WHEN _visible THEN c1 END AS c1, CASE WHEN _visible THEN c2 END AS c2
          FROM (SELECT c1, c2, c1 = 'north' AS _visible FROM t7)
          WHERE _visible)

The CASE around each column is there because DuckDB may test the statement's own filters before the policy's. Without
it, `WHERE phone::INT > 0` could fail on a hidden row, and quote its value in the error.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import BOOLEAN, SqlType
from snowpond.engine.catalog.protection import PolicyStatus, PolicyUse, Protection
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.grouping import refuse_aggregates
from snowpond.engine.compiler.binder.scope import Entry, Scope, Source
from snowpond.engine.compiler.conversions.rules import cast, holds
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context, Protected
from snowpond.engine.compiler.ir.policy_bodies import as_policy_body
from snowpond.engine.duck import sql
from snowpond.engine.model.objects import Column, Table, View
from snowpond.engine.model.policies import Policy
from snowpond.engine.storage import layout
from snowpond.engine.syntax.trees import stored_expression

_VISIBLE = "_visible"
_PROBLEMS = {
    PolicyStatus.AMBIGUOUS: "is mapped to multiple masking policies by its tags",
    PolicyStatus.ARGUMENT_MISSING: "has a masking policy by a tag, and the table lacks a column that the policy needs",
    PolicyStatus.ARGUMENT_MISMATCH: "has a masking policy by a tag, and a column that it needs has another type",
}


def protected(relation: Table | View, rows: BoundRelation, context: Context, *, is_target: bool) -> BoundRelation:
    """`rows` start with the relation's columns. The target of DML also keeps its row ids and stored values."""
    if not (protection := Protection.of(context.catalog, relation)):
        return rows
    for each in protection.dangling:
        message = f"'{relation.name}' cannot be read: its policy on ({', '.join(each.columns)}) was dropped"
        raise SqlError(message, Condition.WRONG_STATE, hint="Take the policy off it.")
    protection.check_arguments()
    stored = [layout.ROW, *(column.slot for column in relation.columns)] if is_target else []
    if protection.row_access:
        slots = stored or [field.slot for field in rows.fields]
        rows = BoundRelation(_filtered(relation, rows, protection.row_access, slots, context), rows.fields)
    return _masked(protection, rows, stored, context) if protection.masks else rows


def policy_value(policy: Policy, arguments: Sequence[BoundExpr], context: Context) -> BoundExpr:
    """The body, with these arguments. It reads tables and calls functions with the rights of the policy's owner."""
    entries = [
        Entry(each.name, value if value.kind is each.type.kind else cast(context, value, each.type), each.quoted)
        for each, value in zip(policy.arguments, arguments, strict=True)
    ]
    streams = len(context.consumables)
    with context.expanding(policy):
        value = bind(stored_expression(policy.body), Scope(context, columns=entries))
    if len(context.consumables) > streams:
        raise unsupported("A stream in the body of a policy")
    return BoundExpr(refuse_aggregates(value.tree, "a policy"), value.type)


def _filtered(
    relation: Table | View, rows: BoundRelation, use: PolicyUse, slots: Sequence[str], context: Context
) -> sql.Tree:
    inner, outer = context.unique("s"), context.unique("s")
    with _evaluating(use, Protected(relation), context):
        value = policy_value(use.policy, _arguments(use, _by_name(relation, rows, inner)), context)
    test = as_policy_body(cast(context, value, BOOLEAN).tree)
    judged = sql.select(
        [*(sql.alias(sql.column(slot, inner), slot) for slot in slots), sql.alias(test, _VISIBLE)],
        sql.aliased(rows.tree, inner),
    )
    is_visible = sql.column(_VISIBLE, outer)
    items = [sql.alias(sql.case([(is_visible, sql.column(slot, outer))]), slot) for slot in slots]
    return sql.select(items, sql.aliased(judged, outer), is_visible)


def _masked(protection: Protection, rows: BoundRelation, stored: Sequence[str], context: Context) -> BoundRelation:
    relation, alias = protection.relation, context.unique("s")
    raw = _by_name(relation, rows, alias)
    shown = dict(raw)
    for column in sorted(relation.visible_columns, key=lambda column: bool(column.expression)):
        if column.expression and _reads_any(column, {name for name in raw if shown[name] is not raw[name]}):
            shown[column.name] = _recomputed(relation, column, shown, context)
        if uses := protection.masks.get(column.name):
            shown[column.name] = _mask(relation, column, uses[0], {**raw, column.name: shown[column.name]}, context)
    values = [*shown.values(), *(field.read(alias) for field in rows.fields[len(shown) :])]
    fields = [replace(f, type=v.type, slot=context.unique("o")) for f, v in zip(rows.fields, values, strict=True)]
    items = [sql.alias(value.exact(), field.slot) for field, value in zip(fields, values, strict=True)]
    items += [sql.alias(sql.column(slot, alias), slot) for slot in stored]
    return BoundRelation(sql.select(items, sql.aliased(rows.tree, alias)), fields)


def _mask(
    relation: Table | View, column: Column, use: PolicyUse, row: Mapping[str, BoundExpr], context: Context
) -> BoundExpr:
    type_ = row[column.name].type
    if problem := _PROBLEMS.get(use.status):  # only a query that reads the column fails
        failure = sql.fail(Condition.WRONG_STATE, f"Column '{column.name}' of '{relation.name}' {problem}")
        return BoundExpr(sql.cast(failure, type_), type_)
    with _evaluating(use, Protected(relation, column), context):
        value = _fitted(policy_value(use.policy, _arguments(use, row), context), type_, context)
    return BoundExpr(as_policy_body(value.tree), value.type)


def _recomputed(relation: Table | View, column: Column, row: Mapping[str, BoundExpr], context: Context) -> BoundExpr:
    """A virtual column from the masked values, since its stored one would give them away."""
    entries = [Entry(name, value) for name, value in row.items()]
    scope = Scope(context, sources=[Source((relation.name,), relation.name, entries)], columns=entries)
    with context.expanding(relation):
        return _fitted(bind(stored_expression(column.expression), scope), column.type, context)


def _reads_any(column: Column, names: set[str]) -> bool:
    read = {node.name.upper() for node in stored_expression(column.expression).find_all(exp.Column)}
    return not read.isdisjoint(name.upper() for name in names)


def _fitted(value: BoundExpr, type_: SqlType, context: Context) -> BoundExpr:
    """In the column's type, which is widened if the mask may be longer."""
    return cast(context, value, type_ if holds(type_, value.type) else type_.unbounded())


def _by_name(relation: Table | View, rows: BoundRelation, alias: str) -> dict[str, BoundExpr]:
    return {
        column.name: field.read(alias) for column, field in zip(relation.visible_columns, rows.fields, strict=False)
    }


def _arguments(use: PolicyUse, row: Mapping[str, BoundExpr]) -> list[BoundExpr]:
    for name in set(use.columns) - set(row):  # the columns of a view or dynamic table follow its query
        raise invalid(f"Its argument, the column '{name}', no longer exists", Condition.WRONG_STATE)
    return [row[name] for name in use.columns]


@contextmanager
def _evaluating(use: PolicyUse, subject: Protected, context: Context) -> Iterator[None]:
    context.protected.append(subject)
    try:
        yield
    except SqlError as error:
        policy = f"{use.policy.KIND.lower()} '{use.policy.name}' on '{subject.relation.name}'"
        error.message = f"Failure during expansion of {policy}: {error.message}"
        raise
    finally:
        context.protected.pop()
