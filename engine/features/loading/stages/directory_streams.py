"""A stream on a stage is a stream on a nameless table, which each REFRESH brings in line with the directory."""

from collections.abc import Sequence

from sqlglot import exp

from snowpond.engine.base.types import BIGINT, TIMESTAMP_TZ
from snowpond.engine.commands.dml.rows import new_row, slotted
from snowpond.engine.commands.dml.writing import plan_delta, storage_type, write
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.model.objects import CatalogObject, Column, Table
from snowpond.engine.model.results import ResultColumn, Row, result_columns
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.storage.deltas import Delta
from snowpond.engine.storage.journal import Edit

COLUMNS = result_columns(
    "RELATIVE_PATH, SIZE, LAST_MODIFIED, MD5, ETAG", {"SIZE": BIGINT, "LAST_MODIFIED": TIMESTAMP_TZ}
)


class TrackedDirectory(Table, frozen=True, kw_only=True):
    """Its parent is the stage. The first stream makes it."""

    KIND = "DIRECTORY TABLE"
    LISTED = False


def tracked_directory(session: Session, stage: CatalogObject) -> TrackedDirectory | None:
    return next(iter(session.catalog.children(stage.id, TrackedDirectory)), None)


def start_tracking_directory(session: Session, stage: CatalogObject, files: Sequence[Row]) -> TrackedDirectory:
    """Hold the catalog's lock."""
    store, catalog = session.engine.store, session.catalog
    version = store.next_version()
    table = TrackedDirectory(
        id=catalog.new_id(),
        parent=stage.id,
        name=stage.name,
        created_on=session.engine.clock.now(),
        owner=stage.owner,
        columns=tuple(Column(id=n, name=each.name, type=storage_type(each.type)) for n, each in enumerate(COLUMNS, 1)),
        created_version=version,
        tracked_since=version,
    )
    store.commit(None, lifetimes.steps(layout.create(table)), [catalog.put(table)])
    record_files(session, table, files)
    return table


def record_files(session: Session, table: Table, files: Sequence[Row], also: Sequence[Edit] = ()) -> None:
    """Make these the table's rows. A file keeps its row for as long as it keeps its path, which is the first column."""
    context = Context(session)
    listed = context.computed_rows([ResultColumn(c.name, c.type) for c in table.columns], lambda session, binds: files)
    values = {column.id: field.read("listed") for column, field in zip(table.columns, listed.fields, strict=True)}
    fresh = sql.select(slotted(table, new_row(context, table, values)), sql.aliased(listed.tree, "listed"))
    new, old = ([sql.column(column.slot, alias) for column in table.columns] for alias in ("fresh", "stale"))
    rows = sql.template(
        "SELECT stale._row, fresh.c1 IS NOT NULL AS _keep, FALSE AS _repeated, $1 "
        "FROM $2 FULL JOIN $3 ON fresh.c1 = stale.c1 WHERE $4",
        new,
        sql.aliased(fresh, "fresh"),
        sql.aliased(layout.present(table.id), "stale"),
        sql.any_of([exp.NullSafeNEQ(this=a, expression=b) for a, b in zip(new, old, strict=True)]),
    )
    write(session, plan_delta(context, Delta(table, rows)), also=also)
