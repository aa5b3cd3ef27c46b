"""`rows, TABLE(f(...) [OVER (PARTITION BY ... ORDER BY ...)])` for a table function in JavaScript.

The function sees whole partitions, and the rows of its `finalize` belong to no input row. So this is no lateral
join: the rows to the left are grouped into lists, and each output row picks its input row back out by number.
"""

from collections.abc import Sequence
from typing import Any

from sqlglot import exp

from snowpond.engine.compiler.binder.calls import qualified_call_name
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.joins import LATERAL_REWRITES
from snowpond.engine.compiler.binder.ordering import sort_keys
from snowpond.engine.compiler.binder.pass_through import PassThroughColumns
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.duck import sql
from snowpond.engine.features.javascript.functions import input_row, output_columns, output_rows
from snowpond.engine.features.routines.overloads import choose, overloads
from snowpond.engine.features.routines.routine import UserFunction
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.syntax.trees import inside_lateral, only


def join_by_partitions(join: exp.Join, left: dict[str, Any], scope: Scope) -> sql.Tree | None:
    item, context = join.this, scope.context
    is_plain = not any(join.args.get(key) for key in ("on", "using", "side", "method")) and not item.args.get("joins")
    if not is_plain or not isinstance(item, exp.TableFromRows | exp.Lateral):
        return None
    inner = inside_lateral(item)
    window = inner if isinstance(inner, exp.Window) else exp.Window()
    callee = window.this or inner
    call = callee.expression if isinstance(callee, exp.Dot) else callee
    if not isinstance(call, exp.Anonymous):
        return None
    name = qualified_call_name(callee, scope)
    candidates = [each for each in overloads(context.lookup, UserFunction, name) if each.returns is None]
    if not candidates or (choice := choose(candidates, call.expressions, scope)).routine.language != "JAVASCRIPT":
        return None
    only(item, "this", "alias")
    only(window, "this", "partition_by", "order", "over")
    context.require(choice.routine, Privilege.USAGE)

    keys = [bind(node, scope) for node in window.args.get("partition_by") or ()]
    carried = PassThroughColumns(scope)
    slots = carried.slots
    partitions = _partitions(left, slots, input_row(context, choice.values), keys, window.args.get("order"), scope)
    outputs = output_rows(context, choice.routine, choice.values, sql.column("inputs"))
    written = sql.select([sql.column("members"), outputs], sql.aliased(partitions, context.unique("s")))
    fields, items = output_columns(context, choice.routine)
    items += [sql.alias(_carried(slot, any(key.tree == tree for key in keys)), slot) for tree, slot in slots.items()]

    rows = BoundRelation(sql.select(items, sql.aliased(written, context.unique("s"))), fields)
    return carried.add(rows, (name.last.text,), item)


def _partitions(
    left: dict[str, Any],
    slots: dict[sql.Tree, str],
    inputs: sql.Tree,
    keys: Sequence[BoundExpr],
    order: exp.Order | None,
    scope: Scope,
) -> sql.Tree:
    """A row for each partition, with the lists of its `members` and of their `inputs` to the function."""
    context = scope.context
    groups = [comparable(context, [key], ordered=False)[0] for key in keys]
    place = exp.Window(this=sql.call("row_number"), order=order and exp.Order(expressions=sort_keys(order, scope)))
    member = sql.call(
        "struct_pack", *(exp.PropertyEQ(this=sql.name(slot), expression=tree) for tree, slot in slots.items())
    )
    items = {"member": member, "arguments": inputs, "place": place, "part": sql.call("row", True, *groups)}
    numbered = exp.Select(expressions=[sql.alias(tree, slot) for slot, tree in items.items()], **left)
    return sql.template(
        "SELECT list(member ORDER BY place) AS members, list(arguments ORDER BY place) AS inputs FROM $1 GROUP BY part",
        sql.aliased(numbered, context.unique("s")),
    )


def _carried(slot: str, is_key: bool) -> sql.Tree:
    """A column of the input row. Beside a row of `finalize`, only the partition's keys have values."""
    number = sql.template("coalesce(CAST(list_extract(cells, 1) AS BIGINT), $1)", 1 if is_key else None)
    return sql.call("struct_extract", sql.call("list_extract", sql.column("members"), number), slot)


LATERAL_REWRITES.add(join_by_partitions)
