"""`CopySpec` is a COPY INTO a table as parsed. `CopyJob` is the same with its names and options resolved."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import JSON_KINDS
from snowpond.engine.commands.dml.insert import read_column_list
from snowpond.engine.commands.dml.writing import columns_named, table_to_insert_into
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.loading.copying.options import ABORT, CopyOptions
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.features.loading.stage_queries import StageClause, chosen_format, refuse_parsed_header
from snowpond.engine.features.loading.stages.files import StagedFile
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.features.loading.stages.stage import take_access
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Column, Table
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class Transform:
    items: Sequence[exp.Expr]
    path: tuple[str, ...]
    """The alias of the stage."""
    stage: exp.Expr

    @classmethod
    def of(cls, query: exp.Expr) -> Transform:
        query = query.unnest()
        source = query.args.get("from_") if isinstance(query, exp.Select) else None
        extras = [key for key, value in query.args.items() if value and key not in ("expressions", "from_")]
        if extras == ["distinct"]:
            raise unsupported("DISTINCT in the query of a COPY")
        if source is None or extras or not isinstance(source.this.this, exp.Literal):
            raise SqlError(
                "COPY statement only supports simple SELECT from stage statements for import.",
                Condition.UNSUPPORTED_IN_COPY,
                hint="For WHERE, ORDER BY, LIMIT, GROUP BY, joins or FLATTEN, use INSERT ... SELECT ... FROM @stage.",
            )
        alias = source.this.args.get("alias")
        return cls(query.expressions, (Ident.of(alias.this).text,) if alias else (), source.this)


@dataclass(frozen=True)
class CopyJob:
    session: Session
    binds: Binds
    table: Table
    columns: Sequence[Column]
    """Those that the files fill."""
    location: Location
    format: Format
    options: CopyOptions
    transform: Transform | None = None

    def scan(
        self,
        files: Sequence[StagedFile],
        *,
        to_first_fault: bool = False,
        damaged: Mapping[str, SqlError] | None = None,
    ) -> FileScan:
        matching = self.options.match_by_column_name
        return FileScan(
            Context(self.session, self.binds),
            files,
            self.format,
            width=None if self.transform or matching else len(self.columns),
            matched=[column.name for column in self.columns] if matching else None,
            ignore_case=matching == "CASE_INSENSITIVE",
            to_first_fault=to_first_fault,
            damaged=damaged,
        )

    def check(self) -> None:
        """Refuse the combinations that Snowflake refuses."""
        options, format_ = self.options, self.format
        if self.transform and options.match_by_column_name:
            raise invalid("match_by_column_name is not supported with copy transform.")
        if self.transform and options.validation_mode:
            raise invalid("VALIDATION_MODE does not support COPY with transform.")
        if not options.match_by_column_name:
            refuse_parsed_header(format_)
        elif format_.type == "CSV" and not format_.parse_header:
            raise invalid("MATCH_BY_COLUMN_NAME needs PARSE_HEADER = TRUE for CSV")
        if options.include_metadata and format_.type == "CSV" and format_.error_on_column_count_mismatch:
            raise invalid("INCLUDE_METADATA needs ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE for CSV")
        is_whole = format_.type != "CSV" and not self.transform and not options.match_by_column_name
        if is_whole and [column.type.kind in JSON_KINDS for column in self.columns] != [True]:
            raise invalid(
                f"{format_.type} file format can produce one and only one column of type variant, object, or array. "
                "Load data into separate columns with MATCH_BY_COLUMN_NAME, or copy from a query."
            )


@dataclass(frozen=True)
class CopySpec:
    """What follows COPY INTO."""

    table: Name
    columns: Sequence[Ident]
    source: Reference | Transform
    options: Options

    @classmethod
    def read(cls, reader: Reader) -> CopySpec:
        table, columns = reader.name(), read_column_list(reader)
        source: Reference | Transform = Reference(Table, table, "")
        if reader.accept("FROM ("):
            source = Transform.of(reader.tree())
            reader.expect(")")
        elif reader.accept("FROM"):
            source = Reference.parse(reader.string())
        options = Options.read(reader, "COPY INTO")
        if isinstance(nested := options.values.get("COPY_OPTIONS"), Options):
            options.take("COPY_OPTIONS")
            options.values |= nested.values
        return cls(table, columns, source, options)

    def clause(self, context: Context) -> StageClause:
        if isinstance(self.source, Reference):
            return StageClause(self.source, None, None)
        clause = StageClause.of(self.source.stage, Scope(context))
        assert clause
        return clause

    def job(
        self, session: Session, binds: Binds, *, on_error: str = ABORT, location: Location | None = None
    ) -> CopyJob:
        context = Context(session, binds)
        table, clause = table_to_insert_into(context, self.table), self.clause(context)
        location = location or clause.reference.locate(session)
        inherited = {**(location.stage.copy_options if location.stage else {})}
        inherited |= {"PATTERN": clause.pattern} if clause.pattern else {}
        options = Options(self.options.subject, {**inherited, **self.options.values})
        take_access(session, options, location.url and location.url + location.prefix)
        format_ = chosen_format(session, session.lookup, options.take("FILE_FORMAT") or clause.format, location, table)
        columns = columns_named(context, table, self.columns) or table.writable_columns
        transform = self.source if isinstance(self.source, Transform) else None
        job = CopyJob(session, binds, table, columns, location, format_, CopyOptions.take(options, on_error), transform)
        job.check()
        for notice in context.notices:
            session.notice(notice)
        return job
