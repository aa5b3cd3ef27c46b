"""The ways in which a refresh can change the stored rows."""

from collections.abc import Mapping

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.types import TEXT, Kind
from snowpond.engine.commands.dml.insert import replacing_all
from snowpond.engine.commands.dml.writing import new_row, slotted, storage_type
from snowpond.engine.compiler.changes.by_key import Group
from snowpond.engine.compiler.changes.operator import ID, Side, Workings
from snowpond.engine.compiler.changes.row_by_row import Project
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Typed
from snowpond.engine.duck import sql
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.dynamic_tables.freezing import thawed
from snowpond.engine.features.dynamic_tables.query import BoundQuery, span_of
from snowpond.engine.features.dynamic_tables.shape import ROW_ID
from snowpond.engine.features.dynamic_tables.table import DynamicTable
from snowpond.engine.storage import layout
from snowpond.engine.storage.deltas import Delta

_ADDED = "coalesce($1 + $2, $1, $2)"
_MERGERS = {"sum": _ADDED, "count": _ADDED, "min": "least($1, $2)", "max": "greatest($1, $2)"}


def filling(table: DynamicTable, query: BoundQuery, context: Context) -> Delta:
    """The first refresh, in which nothing is frozen yet."""
    return rebuilding(replace(table, frozen_where=None), query, context)


def rebuilding(table: DynamicTable, query: BoundQuery, context: Context) -> Delta:
    if table.is_incremental:
        rows = query.operator(context).rows(Side.NEW)
    else:
        rows = layout.at_versions(query.rows.tree, [(each, span_of(each).new) for each in query.tables])
    doomed = thawed(table, layout.present(table.id), context)
    return replacing_all(context, table, _as_stored(table, query, rows, context), of=doomed)


def patching(table: DynamicTable, query: BoundQuery, context: Context) -> Delta:
    """Touched rows are matched with the stored ones by id."""
    operator, workings = query.operator(context), Workings(context.unique)
    fresh = _as_stored(table, query, operator.touched(Side.NEW, workings), context)
    return _replacing(table, fresh, operator.touched_ids(workings), workings, context)


def accumulating(table: DynamicTable, query: BoundQuery, context: Context) -> Delta:
    """For inputs that were only added to. If it can, it merges the new rows' totals into the stored ones.

    Patching would read every row of each touched group again, and with few groups that is the whole table.
    """
    top, workings = query.operator(context), Workings(context.unique)
    if not (isinstance(top, Project) and isinstance(top.input, Group) and top.input.input.only_grows):
        return patching(table, query, context)
    group = top.input
    if table.frozen_where or (mergers := _mergers(table, query, top, group)) is None:
        return patching(table, query, context)
    totals = workings.shared("totals", lambda: top.over(group.over(group.input.touched(Side.NEW, workings)), Side.NEW))
    values = []
    for column, field in zip(table.visible_columns, query.rows.fields, strict=True):
        value = sql.column(field.slot, "totals")
        if field.slot in mergers:
            value = sql.template(mergers[field.slot], value, sql.cast(sql.column(column.slot, "stored"), field.type))
        values.append(sql.alias(sql.cast(value, field.type), field.slot))
    merged = sql.template(
        "SELECT _id, $1 FROM $2 LEFT JOIN $3 ON _id = stored.c0",
        values,
        sql.aliased(totals, "totals"),
        sql.aliased(layout.present(table.id), "stored"),
    )
    return _replacing(
        table, _as_stored(table, query, merged, context), sql.select([sql.column(ID)], totals), workings, context
    )


def _mergers(table: DynamicTable, query: BoundQuery, top: Project, group: Group) -> Mapping[str, str] | None:
    """A template for each column that is an aggregate, unless a stored value is not enough to carry one on."""
    mergers = {}
    for column, field in zip(table.visible_columns, query.rows.fields, strict=True):
        tree = top.outputs[field.slot]
        if not any(part.name in group.outputs for part in tree.find_all(exp.Column)):
            continue
        # Every NUMBER in a select list is cast to its exact type. Any other cast is the user's.
        bare = tree.this if isinstance(tree, exp.Cast) and field.type.kind is Kind.NUMBER else tree
        call = group.outputs.get(bare.name) if isinstance(bare, exp.Column) else None
        is_exact = field.type.kind is not Kind.FLOAT and storage_type(column.type) == storage_type(field.type)
        if not (is_exact and isinstance(call, exp.Anonymous) and call.name.lower() in _MERGERS):
            return None
        if call.find(exp.Distinct, exp.Collate):
            return None
        mergers[field.slot] = _MERGERS[call.name.lower()]
    return mergers


def _replacing(table: DynamicTable, fresh: Tree, ids: Tree, workings: Workings, context: Context) -> Delta:
    """Puts `fresh` in the place of the rows with these ids. A row that came out the same is left alone."""
    values = {alias: [sql.column(column.slot, alias) for column in table.columns] for alias in ("fresh", "stale")}
    rows = sql.template(
        "SELECT stale._row, fresh.c0 IS NOT NULL AS _keep, FALSE AS _repeated, $values FROM $fresh FULL JOIN "
        "(SELECT * FROM $present WHERE c0 IN (SELECT CAST(_id AS TEXT) FROM $touched)) AS stale "
        "ON fresh.c0 = stale.c0 WHERE $differs",
        values=values["fresh"],
        fresh=sql.aliased(fresh, "fresh"),
        present=sql.aliased(thawed(table, layout.present(table.id), context), "stored"),
        touched=sql.aliased(ids, "touched"),
        differs=sql.any_of([exp.NullSafeNEQ(this=a, expression=b) for a, b in zip(*values.values(), strict=True)]),
    )
    return Delta(table, workings.around(rows))


def _as_stored(table: DynamicTable, query: BoundQuery, rows: Tree, context: Context) -> Tree:
    fields = zip(table.visible_columns, query.rows.fields, strict=True)
    values = {column.id: each.read("result") for column, each in fields}
    if table.is_incremental:
        values[ROW_ID.id] = Typed(sql.cast(sql.column(ID), TEXT), TEXT)
    stored = sql.select(slotted(table, new_row(context, table, values)), sql.aliased(rows, "result"))
    return thawed(table, stored, context)
