"""AT, BEFORE and CHANGES after a name in FROM."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT
from snowpond.engine.compiler.binder.scan import CommittedRows, scan
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_aliased, special_source
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.changes.operator import Span
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck.sql import Tree
from snowpond.engine.features.streams.records import change_records
from snowpond.engine.features.time_travel.points import Locator, Point, check_tracked
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Relation, Table
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.trees import only


@special_source
def read_history(node: exp.Expr, scope: Scope) -> Tree | None:
    if not isinstance(node, exp.Table) or not (node.args.get("when") or node.args.get("changes")):
        return None
    only(node, "this", "db", "catalog", "alias", "joins", "changes" if node.args.get("changes") else "when")
    context, name = scope.context, name_of(node, scope)
    if len(name.parts) == 1 and any(name.last.text in each.tables for each in scope.chain()):
        raise invalid(f"Time travel cannot be used on the common table expression {name}")
    relation = context.lookup.get(Relation, name)

    def history(source: CommittedRows) -> BoundRelation:
        if changes := node.args.get("changes"):
            return _changes(source, changes, context)
        point = Point.of(node.args["when"]).locator(context)
        return source.at(lambda table: _version(point, table, context))

    return add_aliased(scan(relation, context, history=history), context.catalog.path(relation), node, scope)


def _changes(source: CommittedRows, clause: exp.Changes, context: Context) -> BoundRelation:
    information = clause.text("information").upper()
    if information not in ("DEFAULT", "APPEND_ONLY"):
        raise invalid(f"CHANGES takes INFORMATION => DEFAULT or APPEND_ONLY, not {information}", Condition.SYNTAX)
    if not clause.args.get("at_before"):
        raise invalid("CHANGES needs a starting point: AT(...) or BEFORE(...)", Condition.SYNTAX)
    start = Point.of(clause.args["at_before"]).locator(context)
    end = Point.of(clause.args["end"]).locator(context) if clause.args.get("end") else None

    def first(session: Session, binds: Binds, table: Table) -> int:
        check_tracked(table, version := start(session, binds, table))
        return version

    def last(session: Session, binds: Binds, table: Table) -> int:
        if end is None:
            return max(session.snapshot()[table.id], start(session, binds, table))
        if (version := end(session, binds, table)) < start(session, binds, table):
            raise invalid("The END of CHANGES is before its start", Condition.INVALID_ARGUMENT)
        return version

    def span(table: Table) -> Span:
        return Span(_version(first, table, context), _version(last, table, context))

    return change_records(source, context, span, append_only=information == "APPEND_ONLY")


def _version(locator: Locator, table: Table, context: Context) -> Tree:
    return context.parameter(BIGINT, lambda session, binds: locator(session, binds, table)).tree
