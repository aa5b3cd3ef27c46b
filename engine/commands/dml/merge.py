"""MERGE: the source is joined to the target, and the first clause that fits each pair says what becomes of it."""

from dataclasses import dataclass
from typing import NamedTuple

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.commands.dml.insert import check_count
from snowpond.engine.commands.dml.rows import bind_new_value, new_row, slotted
from snowpond.engine.commands.dml.update import DUPLICATE_ROW, Target
from snowpond.engine.commands.dml.writing import SingleDelta, columns_named
from snowpond.engine.compiler.binder.expressions import condition
from snowpond.engine.compiler.binder.grouping import refuse_aggregates
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_source
from snowpond.engine.compiler.binder.split_selects import split_select
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.subexpressions import shared_if_volatile
from snowpond.engine.model.parameters import define_parameter
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Statement, statement
from snowpond.engine.storage.deltas import KEEP, Counts, Delta
from snowpond.engine.syntax.names import Ident
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import only, spelling

define_parameter("ERROR_ON_NONDETERMINISTIC_MERGE", True, "Whether MERGE fails if several rows match one target row")

_PRIVILEGES = {exp.Insert: Privilege.INSERT, exp.Update: Privilege.UPDATE, exp.Var: Privilege.DELETE}


class Clause(NamedTuple):
    applies: sql.Tree
    row: list[sql.Tree] | None
    """None deletes."""


@dataclass(frozen=True)
class Merge(SingleDelta):
    IS_CORE = True

    tree: exp.Expr

    statement_kind = StatementKind(Verb.MERGE)

    @property
    def whens(self) -> list[exp.When]:
        return list(self.tree.args["whens"].expressions)

    def delta(self, context: Context) -> Delta:
        only(self.tree, "this", "using", "on", "whens")
        both = Scope(context)
        if self.tree.args["using"].args.get("joins"):
            raise invalid("The source of a MERGE must be one table or subquery", Condition.SYNTAX)
        source = add_source(self.tree.args["using"], both)
        source_alone = replace(both, sources=list(both.sources), columns=list(both.columns))
        actions = {type(when.args.get("then")) for when in self.whens}
        target = Target.add(self.tree.this, both, [each for action, each in _PRIVILEGES.items() if action in actions])
        on = refuse_aggregates(condition(self.tree.args["on"], both), "ON")
        clauses = [_bind_clause(when, target, both, source_alone) for when in self.whens]
        kept = [(clause.applies, clause.row or target.unchanged()) for clause in clauses]
        values = [
            sql.case((applies, row[index]) for applies, row in kept) for index in range(len(target.table.columns))
        ]
        keep = sql.case((clause.applies, sql.literal(clause.row is not None)) for clause in clauses)
        has_inserts = any(not when.args["matched"] for when in self.whens)
        acted = sql.select(
            [sql.alias(target.row, target.row.name), sql.alias(keep, KEEP), *slotted(target.table, values)],
            source,
            sql.any_of([clause.applies for clause in clauses]),
            joins=[exp.Join(this=target.tree, on=on, side="LEFT" if has_inserts else None)],
        )
        acted = split_select(acted, [source.alias for source in both.sources], context)
        if not any(when.args["matched"] for when in self.whens):
            return Delta(
                target.table, sql.template("SELECT *, FALSE AS _repeated FROM $1", sql.aliased(acted, "acted"))
            )
        is_strict = context.parameters["ERROR_ON_NONDETERMINISTIC_MERGE"]
        once = sql.template(
            "SELECT *, FALSE AS _repeated FROM $acted QUALIFY CASE "
            "WHEN _row IS NULL THEN TRUE "
            "WHEN $strict AND count(*) OVER (PARTITION BY _row) > 1 AND bool_or(_keep) OVER (PARTITION BY _row) "
            "THEN $fail "
            "ELSE row_number() OVER (PARTITION BY _row) = 1 END",
            acted=sql.aliased(acted, "acted"),
            strict=is_strict,
            fail=sql.fail(Condition.DUPLICATE_ROW, DUPLICATE_ROW),
        )
        return Delta(target.table, once)

    def answer(self, counts: Counts) -> Result:
        actions = {type(when.args["then"]) for when in self.whens}
        names = {exp.Insert: "inserted", exp.Update: "updated", exp.Var: "deleted"}
        shown = {f"number of rows {name}": getattr(counts, name) for action, name in names.items() if action in actions}
        return Result.counts(shown, sum(shown.values()))


@statement("MERGE INTO")
def parse_merge(reader: Reader) -> Statement:
    reader.index = 0
    merge = Merge(reader.tree())
    if not merge.tree.args.get("whens") or not merge.whens or not merge.tree.args.get("on"):
        raise invalid("A MERGE needs ON and at least one WHEN clause", Condition.SYNTAX)
    for index, when in enumerate(merge.whens):
        earlier = (each for each in merge.whens[:index] if each.args["matched"] == when.args["matched"])
        if any(not each.args.get("condition") for each in earlier):
            raise invalid("Unreachable merge case: a clause without AND must be the last of its kind", Condition.SYNTAX)
    return merge


def _bind_clause(when: exp.When, target: Target, both: Scope, source_alone: Scope) -> Clause:
    only(when, "matched", "condition", "then")
    matched, action = when.args["matched"], when.args.get("then")
    scope = both if matched else source_alone
    tests = [sql.template("$1 IS NOT NULL" if matched else "$1 IS NULL", target.row)]
    if written := when.args.get("condition"):
        tests.append(shared_if_volatile(refuse_aggregates(condition(written, scope), "WHEN")))
    if matched and isinstance(action, exp.Update):
        only(action, "expressions")
        if isinstance(action.args.get("expressions"), exp.Star):
            return Clause(sql.all_of(tests), _by_name(target, source_alone))
        return Clause(sql.all_of(tests), target.updated(action.expressions, scope))
    if matched and isinstance(action, exp.Var) and action.name.upper() == "DELETE":
        return Clause(sql.all_of(tests), None)
    if not matched and isinstance(action, exp.Insert):
        row = _by_name(target, scope) if isinstance(action.this, exp.Star) else _inserted(action, target, scope)
        return Clause(sql.all_of(tests), row)
    raise unsupported(spelling(when)[:80])


def _inserted(action: exp.Insert, target: Target, scope: Scope) -> list[sql.Tree]:
    only(action, "this", "expression")
    names = [name_of(node, scope).last for node in _listed(action.this)]
    columns = columns_named(scope.context, target.table, names) or target.table.writable_columns
    nodes = _listed(action.expression)
    check_count(columns, len(nodes))
    values = {
        column.id: bind_new_value(node, target.table, column, scope)
        for column, node in zip(columns, nodes, strict=True)
    }
    return new_row(scope.context, target.table, values)


def _by_name(target: Target, source: Scope) -> list[sql.Tree]:
    """ALL BY NAME: the source and the target must have the same columns."""
    entries = [entry for entry in source.columns if not entry.hidden]
    check_count(target.table.writable_columns, len(entries))
    columns = columns_named(source.context, target.table, [Ident(entry.name) for entry in entries])
    return new_row(source.context, target.table, {c.id: e.value for c, e in zip(columns, entries, strict=True)})


def _listed(node: exp.Expr | None) -> list[exp.Expr]:
    if node is None:
        return []
    return (
        list(node.expressions) if isinstance(node, exp.Tuple) else [node.this if isinstance(node, exp.Paren) else node]
    )
