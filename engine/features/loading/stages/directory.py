"""Directory tables: `DIRECTORY(@stage)` shows a stage's files as they were at its last REFRESH."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlglot import exp

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.commands.objects.cloning import Cloning, finish_clone
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.binder.sources import add_aliased, special_source
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.stages.directory_streams import (
    COLUMNS,
    TrackedDirectory,
    record_files,
    start_tracking_directory,
    tracked_directory,
)
from snowpond.engine.features.loading.stages.files import list_files
from snowpond.engine.features.loading.stages.locations import Reference, locate, require_files
from snowpond.engine.features.loading.stages.stage import FIRST_REFRESH, Stage, refuse_auto_refresh
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.model.results import Result, Row, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.dispatch import Checks, DdlStatement, Description, Statement, statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit, Journal, Key
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import only

REFRESHED = result_columns("file, status, description")
STATUS_DESCRIPTIONS = {
    "REGISTERED_NEW": "File registered successfully.",
    "REGISTERED_UPDATE": "File re-registered successfully.",
    "UNREGISTERED": "File unregistered successfully.",
}


@dataclass(frozen=True)
class DirectoryEntry:
    size: int
    modified_on: datetime
    md5: str


@dataclass(frozen=True)
class RefreshDirectory(DdlStatement):
    CHECKS = Checks.ITSELF

    name: Name
    if_exists: bool
    options: Options

    statement_kind = StatementKind(Verb.ALTER, "STAGE")

    def run(self, session: Session, binds: Binds) -> Result:
        options, rows = self.options.copy(), []
        subpath = options.text("SUBPATH") or ""
        options.finish()
        if stage := (session.lookup.find if self.if_exists else session.lookup.get)(Stage, self.name):
            require_files(session, stage, writes=True)
            journal, present = _directory(session.engine, _enabled(stage)), _present(session.engine, stage, subpath)
            known = {str(name): each for name, each in journal.items() if str(name).startswith(subpath)}
            changed = sorted(name for name in {*known, *present} if known.get(name) != present.get(name))
            edits = [journal.put(n, present[n]) if n in present else journal.remove(n) for n in changed]
            if tracked := tracked_directory(session, stage):
                others = [(name, each) for name, each in journal.items() if name not in known]
                record_files(session, tracked, _rows([*others, *present.items()]), edits)
            else:
                session.engine.store.save(*edits)
            for name in changed:
                status = (
                    "UNREGISTERED"
                    if name not in present
                    else "REGISTERED_UPDATE"
                    if name in known
                    else "REGISTERED_NEW"
                )
                rows.append((name, status, STATUS_DESCRIPTIONS[status]))
        return Result.table(REFRESHED, rows)

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(REFRESHED)


@statement("ALTER STAGE", special_case=True)
def parse_stage_refresh(reader: Reader) -> Statement | None:
    if_exists, name = bool(reader.accept("IF EXISTS")), reader.name()
    return (
        RefreshDirectory(name, if_exists, Options.read(reader, "ALTER STAGE ... REFRESH"))
        if reader.accept("REFRESH")
        else None
    )


@special_source
def add_directory(node: exp.Expr, scope: Scope) -> sql.Tree | None:
    if not (isinstance(node, exp.Table) and isinstance(node.this, exp.DirectoryStage)):
        return None
    only(node, "this", "alias", "joins")
    reference = Reference.parse(node.this.this.name)
    stage = reference.owner(scope.context.private_session(), scope.context.lookup)
    if not isinstance(stage, Stage) or reference.path:
        raise invalid("DIRECTORY takes a named stage, without a path", Condition.WRONG_OBJECT_TYPE)
    require_files(scope.context.private_session(), _enabled(stage), scope.context.lookup)

    def rows(session: Session, binds: Binds) -> list[Row]:
        engine = session.engine
        files = _present(engine, stage, "").items() if stage.auto_refresh else _directory(engine, stage).items()
        return _rows(files)

    return add_aliased(scope.context.computed_rows(COLUMNS, rows), ("DIRECTORY",), node, scope)


def stream_source(session: Session, name: Name) -> TrackedDirectory:
    """What a stream on this stage reads. Hold the catalog's lock."""
    stage = _enabled(session.lookup.get(Stage, name))
    refuse_auto_refresh(stage)
    if tracked := tracked_directory(session, stage):
        return tracked
    return start_tracking_directory(session, stage, _rows(_directory(session.engine, stage).items()))


@finish_clone.register
def _start_empty(copy: TrackedDirectory, original: TrackedDirectory, cloning: Cloning) -> TrackedDirectory | None:
    """A cloned stage has an empty directory, so its streams report each file at its first REFRESH."""
    stage = cloning.session.catalog.get(original.parent)
    if not (isinstance(stage, Stage) and stage.url):  # an internal stage is not cloned
        return None
    cloning.stored_tables.append(copy.id)
    version = cloning.session.engine.store.commit(None, lifetimes.steps(layout.create(copy))).version
    return replace(copy, created_version=version, tracked_since=version, purged_until=0)


def _rows(files: Iterable[tuple[Key, DirectoryEntry]]) -> list[Row]:
    return [(name, each.size, each.modified_on, each.md5, each.md5) for name, each in files]


def _enabled(stage: Stage) -> Stage:
    if not stage.directory:
        hint = f"ALTER STAGE {stage.name} SET DIRECTORY = (ENABLE = TRUE), and then REFRESH it."
        raise SqlError(f"Stage {stage.name} has no directory table", Condition.WRONG_STATE, hint=hint)
    return stage


def _present(engine: Engine, stage: Stage, path: str) -> dict[str, DirectoryEntry]:
    return {
        file.name: DirectoryEntry(file.size, file.version.seen_on, file.md5())
        for file in list_files(locate(engine, stage, path))
    }


def _directory(engine: Engine, stage: CatalogObject) -> Journal[DirectoryEntry]:
    return engine.store.journal(f"directory/{stage.id}", DirectoryEntry)


def _register_present(engine: Engine, stage: Stage) -> Iterable[Edit]:
    try:
        return [_directory(engine, stage).put(name, each) for name, each in _present(engine, stage, "").items()]
    except SqlError:
        return []  # a URL is not checked until the stage is used


def _forget(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    journal = _directory(engine, target) if isinstance(target, Stage) else None
    return [journal.remove(name) for name, _ in journal.items()] if journal else []


FIRST_REFRESH.append(_register_present)
lifetimes.ON_ERASE.append(_forget)
