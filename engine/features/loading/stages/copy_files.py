"""COPY FILES, from one stage to another."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, Kind
from snowpond.engine.compiler.binder.planning import plan_query, run_query
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.loading.stages.files import (
    Scratch,
    StagedFile,
    add_files,
    find_files,
    list_files,
    not_found,
)
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, refuse_if_read_only, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class CopyFiles(Statement):
    CHECKS = Checks.ITSELF

    target: Reference
    source: Reference | exp.Expr
    is_detailed: bool
    names: Sequence[str] | None = None
    pattern: str | None = None

    statement_kind = StatementKind(Verb.OTHER, "COPY FILES")

    @property
    def columns(self) -> Sequence[ResultColumn]:
        return result_columns("file") if self.is_detailed else [ResultColumn("numOfFilesCopied", BIGINT, quoted=True)]

    def run(self, session: Session, binds: Binds) -> Result:
        refuse_if_read_only(session)
        target, scratch, copies = self.target.locate(session, writes=True), Scratch(session.engine), {}
        if isinstance(self.source, Reference):
            sources = self._listed(self.source.locate(session))
        else:
            sources = _queried(session, binds, self.source)
        for file, name in sources:
            session.check_cancelled()
            with file_errors(file.label):
                copies[target.prefix + name] = shutil.copyfile(file.path, scratch.new_path())
        session.running.mark_not_retryable()
        add_files(target, list(copies.items()))
        return Result.table(self.columns, [(name,) for name in copies] if self.is_detailed else [(len(copies),)])

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(self.columns)

    def _listed(self, source: Location) -> Iterator[tuple[StagedFile, str]]:
        """Each file, with its name below the last folder of the source's path."""
        if self.names is None:
            files = list_files(source, self.pattern)
        else:
            files, _ = find_files(source, (source.below(name).prefix for name in self.names))
        below = source.prefix.rstrip("/") + "/"
        for file in files:
            folder = below if file.name.startswith(below) else source.prefix[: source.prefix.rfind("/") + 1]
            if source.matcher(self.pattern)(file.name):
                yield file, file.name.removeprefix(folder)


def _queried(session: Session, binds: Binds, query: exp.Expr) -> Iterator[tuple[StagedFile, str]]:
    context = Context(session, binds)
    rows = bind_query(query, Scope(context))
    if len(rows.fields) > 2 or any(field.type.kind is not Kind.TEXT for field in rows.fields):
        raise invalid("The query of COPY FILES gives a file's URL, and may give a new name", Condition.TYPE_MISMATCH)
    for url, *name in list(run_query(session, plan_query(context, rows), binds).rows()):
        if (reference := Reference.parse(url or "")).kind is None:
            raise invalid(
                f"COPY FILES takes files such as @my_stage/a.csv, and not '{reference.path}'", Condition.SYNTAX
            )
        location = reference.locate(session)
        files, _ = find_files(location, [location.prefix])
        if not files:
            raise not_found(location, location.prefix)
        yield files[0], next(filter(None, name), location.prefix)


def _read_stage(reader: Reader) -> Reference:
    if (reference := Reference.parse(reader.string())).kind is not Stage:
        raise invalid("COPY FILES takes named stages, and not a URL or a table's or user's stage", Condition.SYNTAX)
    return reference


@statement("COPY FILES")
def parse_copy_files(reader: Reader) -> Statement:
    reader.expect("INTO")
    target = _read_stage(reader)
    reader.expect("FROM")
    source: Reference | exp.Expr
    if reader.accept("("):
        source, _ = reader.tree(), reader.expect(")")
    else:
        source = _read_stage(reader)
    options = Options.read(reader, "COPY FILES")
    chosen = (options.strings("FILES"), options.text("PATTERN")) if isinstance(source, Reference) else (None, None)
    parsed = CopyFiles(target, source, options.boolean("DETAILED_OUTPUT") is not False, *chosen)
    options.finish()
    return parsed
