"""The condition of an alert on new data reads only the rows that were inserted since it last ran.

    SELECT id FROM faults WHERE grave    is bound as    SELECT id FROM <the rows appended to faults> WHERE grave

The versions that it has seen are stored with the run's outcome. So after a crash, rows may be seen again, and none is
missed.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BIGINT
from snowpond.engine.commands.session.queries import Select
from snowpond.engine.compiler.binder.planning import Query, plan_query, planned, run_query
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scan import CommittedRows, scan
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_aliased, special_source
from snowpond.engine.compiler.binder.terms import name_of
from snowpond.engine.compiler.changes.operator import Span
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.marks import find_mark, marked
from snowpond.engine.features.streams.history_retention import VERSIONS_NEEDED
from snowpond.engine.features.streams.records import METADATA, change_records
from snowpond.engine.features.time_travel.points import check_tracked
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.identity import SERVER, Namespace
from snowpond.engine.model.objects import Relation, Table, View
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.versions import VersionRange
from snowpond.engine.syntax.trees import only
from snowpond.scheduler.alerts.alert import Alert, progress_of

_REFUSED = ((exp.Join, "a join"), (exp.With, "a common table expression"), (exp.SetOperation, "a set operator"))


@dataclass(frozen=True)
class NewRowsQuery(Select):
    """A query whose one table has only the rows that were inserted within `versions`."""

    versions: VersionRange

    def plan(self, session: Session, binds: Binds) -> Plan[Query]:
        tree = self.tree.copy()
        marked(_only_table(tree), self.versions)
        return planned(session, binds, None, lambda context: plan_query(context, bind_query(tree, Scope(context))))


@special_source
def read_new_rows(node: exp.Expr, scope: Scope) -> sql.Tree | None:
    if (versions := find_mark(node, VersionRange)) is None:
        return None
    context = scope.context
    relation = context.lookup.get(Relation, name_of(node, scope))
    rows = scan(relation, context, history=lambda source: _inserted(source, context, versions))
    return add_aliased(rows, context.catalog.path(relation), node, scope)


def check_condition(session: Session, alert: Alert) -> None:
    """Refuse a condition that is not a query of one table or view, with change tracking."""
    context = Context(session)
    with context.expanding(alert):
        source = _source(session, alert, context)
        now = dict.fromkeys((table.id for table in source.tables), session.engine.store.latest_version)
        scan(source.relation, context, history=lambda rows: _inserted(rows, context, VersionRange(now, now)))
    for table in source.tables:
        check_tracked(table, table.tracked_since or 0)


def query_on_new_rows(session: Session, alert: Alert) -> tuple[NewRowsQuery, bool]:
    """The condition, for the rows that it has not seen, and whether there are any."""
    context, store = Context(session), session.engine.store
    source = _source(session, alert, context)
    after, snapshot = _seen(session.engine, alert, source.tables), store.snapshot()
    for table in source.tables:
        check_tracked(table, after[table.id])
    versions = VersionRange(after, {table: max(version, snapshot[table]) for table, version in after.items()})
    query = NewRowsQuery(_parsed(session, alert), versions).typed_as(alert.condition)
    if versions.after == versions.until:
        return query, False
    rows = _inserted(source, context, versions)
    probe = BoundRelation(sql.template("SELECT * FROM $1 LIMIT 1", sql.aliased(rows.tree, "inserted")), rows.fields)
    return query, any(map(len, run_query(session, plan_query(context, probe), NO_BINDS).chunks))


def watched_tables(engine: Engine, alert: Alert) -> list[Table]:
    """The condition's table, or those under its view. There are none if it is missing, as the next run will report."""
    database, schema, _ = engine.catalog.path(alert)
    with suppress(SqlError), Session(engine, SERVER, Namespace(database, schema)) as session:
        return _source(session, alert, Context(session)).tables
    return []


def _parsed(session: Session, alert: Alert) -> exp.Expr:
    if not isinstance(statement := session.parse(alert.condition), Select):
        raise invalid("The condition of an alert on new data must be a SELECT. Other conditions need a SCHEDULE.")
    return statement.tree


def _only_table(query: exp.Expr) -> exp.Table:
    for kind, words in _REFUSED:
        if query.find(kind):
            raise invalid(f"The condition of an alert on new data reads only one table, and cannot have {words}")
    tables = list(query.find_all(exp.Table))
    if len(tables) != 1:
        raise invalid("The condition of an alert on new data must read exactly one table or view, or have a SCHEDULE")
    only(tables[0], "this", "db", "catalog", "alias")
    return tables[0]


def _source(session: Session, alert: Alert, context: Context) -> CommittedRows:
    relation = context.lookup.get(Relation, name_of(_only_table(_parsed(session, alert)), Scope(context)))
    if type(relation) not in (Table, View):
        message = f"An alert on new data needs a table or view, and '{relation.name}' is a {relation.KIND.lower()}"
        raise invalid(message, Condition.WRONG_OBJECT_TYPE)
    return CommittedRows.bind(relation, context)


def _inserted(source: CommittedRows, context: Context, versions: VersionRange) -> BoundRelation:
    def span(table: Table) -> Span:
        if table.id not in versions.after:
            raise invalid(f"Table '{table.name}' was replaced while the alert ran", Condition.WRONG_STATE)
        after, until = (sql.literal(each[table.id]) for each in (versions.after, versions.until))
        return Span(sql.cast(after, BIGINT), sql.cast(until, BIGINT))

    records = change_records(source, context, span, append_only=True)
    fields = records.fields[: -len(METADATA)]
    columns = [sql.column(field.slot) for field in fields]
    return BoundRelation(sql.select(columns, sql.aliased(records.tree, context.unique("s"))), fields)


def _seen(engine: Engine, alert: Alert, tables: list[Table]) -> dict[int, int]:
    seen = progress_of(engine, alert).seen
    return {table.id: max(seen.get(table.id, 0), alert.resumed_version, table.tracked_since or 0) for table in tables}


def _versions_needed_by_alerts(engine: Engine) -> Iterator[tuple[int, int]]:
    for alert in engine.catalog.all(Alert):
        if alert.is_resumed and alert.is_on_new_data:
            yield from _seen(engine, alert, watched_tables(engine, alert)).items()


VERSIONS_NEEDED.append(_versions_needed_by_alerts)
