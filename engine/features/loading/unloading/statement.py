"""Cuts a query's rows into files. They are finished in scratch, so a failure leaves none in the stage."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BIGINT, TEXT
from snowpond.engine.commands.dml.writing import DmlStatement, consume
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.planning import plan_query, run_query
from snowpond.engine.compiler.binder.queries import bind_query
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import as_plain, cast
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.stage_queries import chosen_format
from snowpond.engine.features.loading.stages.files import Scratch, add_files
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.features.loading.stages.stage import take_access
from snowpond.engine.features.loading.unloading.writers import Writer, writer_for
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Description, Statement, statement
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.trees import stored_query

if TYPE_CHECKING:
    from pyarrow import RecordBatch

_TOTALS = [ResultColumn(name, BIGINT) for name in ("rows_unloaded", "input_bytes", "output_bytes")]
_DETAILS = result_columns("FILE_NAME, FILE_SIZE, ROW_COUNT", {"FILE_SIZE": BIGINT, "ROW_COUNT": BIGINT})
_KEYS = (
    *("FILE_FORMAT", "SINGLE", "OVERWRITE", "MAX_FILE_SIZE", "INCLUDE_QUERY_ID", "DETAILED_OUTPUT", "VALIDATION_MODE"),
    *("STORAGE_INTEGRATION", "CREDENTIALS", "ENCRYPTION"),
)
_DEFAULT_FILE_SIZE = 2**24
_LARGEST_FILE_SIZE = 5 * 2**30


@dataclass(frozen=True)
class UnloadOptions:
    header: bool
    single: bool
    overwrite: bool
    includes_query_id: bool
    detailed: bool
    validates: bool
    max_file_size: int

    @classmethod
    def take(cls, options: Options, *, partitioned: bool) -> UnloadOptions:
        with_id = options.boolean("INCLUDE_QUERY_ID")
        taken = cls(
            header=bool(options.boolean("HEADER")),
            single=bool(options.boolean("SINGLE")),
            overwrite=bool(options.boolean("OVERWRITE")),
            includes_query_id=bool(with_id) or partitioned,
            detailed=bool(options.boolean("DETAILED_OUTPUT")),
            validates=bool(options.choice("VALIDATION_MODE", "RETURN_ROWS")),
            max_file_size=options.integer("MAX_FILE_SIZE", 1, _LARGEST_FILE_SIZE) or _DEFAULT_FILE_SIZE,
        )
        options.finish()
        if taken.includes_query_id and (taken.single or taken.overwrite):
            cause = "PARTITION BY" if partitioned else "INCLUDE_QUERY_ID = TRUE"
            raise invalid(f"{'SINGLE' if taken.single else 'OVERWRITE'} = TRUE is not supported with {cause}")
        if partitioned and with_id is False:
            raise invalid("INCLUDE_QUERY_ID = FALSE is not supported with PARTITION BY")
        return taken


@dataclass
class _Output:
    name: str
    path: Path
    rows: int = 0


@dataclass
class _FileSplitter:
    """Cuts a stream of rows into files."""

    session: Session
    location: Location
    options: UnloadOptions
    writer: Writer
    scratch: Scratch
    outputs: list[_Output] = field(default_factory=list)

    def write(self, batches: Iterator[RecordBatch]) -> None:
        """The last column of a batch is the partition, and the rows of each come together."""
        for partition, parts in groupby(_by_partition(batches), lambda part: part[0]):
            pieces = self._numbered(batch for _, batch in parts)
            for number, group in groupby(pieces, lambda piece: piece[0]):
                output = _Output(self._name(partition, number), self.scratch.new_path())
                self.writer.write(self._counted(output, (batch for _, batch in group)), output.path, self.scratch)
                self.outputs.append(output)

    def _numbered(self, batches: Iterator[RecordBatch]) -> Iterator[tuple[int, RecordBatch]]:
        """Slices of the batches, each with the number of the file that has room for it before compression."""
        number, room = 0, self.options.max_file_size
        for batch in batches:
            row_size = max(batch.nbytes / batch.num_rows, 1)
            while batch.num_rows:
                if room < row_size and room < self.options.max_file_size and not self.options.single:
                    number, room = number + 1, self.options.max_file_size
                count = batch.num_rows if self.options.single else min(max(int(room / row_size), 1), batch.num_rows)
                yield number, batch.slice(0, count)
                batch, room = batch.slice(count), room - int(count * row_size)

    def _counted(self, output: _Output, batches: Iterator[RecordBatch]) -> Iterator[RecordBatch]:
        for batch in batches:
            self.session.check_cancelled()
            output.rows += batch.num_rows
            yield batch

    def _name(self, partition: str, number: int) -> str:
        location = self.location.below(f"{partition.rstrip('/')}/") if partition else self.location
        stem = location.prefix + "data" * (location.prefix[-1:] in ("", "/"))
        if self.options.single:
            return stem
        query_id = f"_{self.session.running.id}" * self.options.includes_query_id
        return f"{stem}{query_id}_0_0_{number}{self.writer.extension}"


def _by_partition(batches: Iterator[RecordBatch]) -> Iterator[tuple[str, RecordBatch]]:
    from pyarrow import compute

    for batch in batches:
        runs, start = compute.run_end_encode(batch.column(batch.num_columns - 1)), 0
        for partition, end in zip(runs.values.to_pylist(), runs.run_ends.to_pylist(), strict=True):
            yield partition, batch.slice(start, end - start).remove_column(batch.num_columns - 1)
            start = end


@dataclass(frozen=True)
class Unload(DmlStatement):
    target: Reference
    query: exp.Expr
    partition: exp.Expr | None
    options: Options

    statement_kind = StatementKind(Verb.UNLOAD)

    def run(self, session: Session, binds: Binds) -> Result:
        context, given = Context(session, binds), self.options.copy()
        location, rows = self.target.locate(session, writes=True), bind_query(self.query, Scope(context))
        format_ = chosen_format(session, session.lookup, given.take("FILE_FORMAT"), location)
        take_access(session, given, location.url and location.url + location.prefix)
        options = UnloadOptions.take(given, partitioned=self.partition is not None)
        if options.validates:
            return run_query(session, plan_query(context, rows), binds)
        writer = writer_for(format_, rows.fields, header=options.header)
        query = self._with_partitions(context, rows, writer)
        plan: Plan[object] = context.plan(None, query)
        unloading = _FileSplitter(session, location, options, writer, Scratch(session.engine))
        with session.atomic() as transaction:
            transaction.edits += consume(transaction, plan)
            arguments = plan.arguments(session, binds)
            with session.cursor() as cursor, file_errors(location.label(location.prefix)):
                with plan.tables.pinned(session, cursor):
                    unloading.write(cursor.batches(sql.render(query), arguments))
                details = [(each.name, each.path.stat().st_size, each.rows) for each in unloading.outputs]
                _check_room(location, options, details)
            add_files(location, [(each.name, each.path) for each in unloading.outputs])
        total = sum(count for _, _, count in details)
        totals = [(total, writer.input_bytes, sum(size for _, size, _ in details))]
        return Result(
            _DETAILS if options.detailed else _TOTALS,
            [details if options.detailed else totals],
            affected=total,
        )

    def describe(self, session: Session, binds: Binds) -> Description:
        given = self.options.copy()
        if "VALIDATION_MODE" in given:
            return Description(
                [each.result_column for each in bind_query(self.query, Scope(Context(session, binds))).fields]
            )
        return Description(_DETAILS if given.boolean("DETAILED_OUTPUT") else _TOTALS)

    def _with_partitions(self, context: Context, rows: BoundRelation, writer: Writer) -> sql.Tree:
        scope = Scope(context)
        source = scope.add(rows, ())
        items = writer.columns(context, [as_plain(context, entry.value) for entry in scope.columns])
        if self.partition is None:
            return sql.select([*items, sql.literal("")], source)
        partition = sql.call("coalesce", cast(context, bind(self.partition, scope), TEXT).tree, "_NULL_")
        return sql.template("SELECT $1, $2 AS part FROM $3 ORDER BY part", items, partition, source)


def _check_room(location: Location, options: UnloadOptions, details: list[tuple[str, int, int]]) -> None:
    for name, size, _ in details:
        if options.single and size > options.max_file_size:
            message = f"Max file size ({options.max_file_size}) exceeded for unload single file mode."
            raise SqlError(message, Condition.FILE_TOO_LARGE, hint="Raise MAX_FILE_SIZE.")
        if not options.overwrite and location.path_of(name).is_file():
            message = f"Files already existing at the unload destination: {location.label(name)}."
            raise invalid(f"{message} Use overwrite option to force unloading.", Condition.DUPLICATE_OBJECT)


@statement("COPY INTO", special_case=True)
def parse_copy_into_location(reader: Reader) -> Statement | None:
    if not reader.at_string(or_supplied=True):
        return None
    target = Reference.parse(reader.string())
    reader.expect("FROM")
    if reader.accept("("):
        query = reader.tree()
        reader.expect(")")
    else:
        query = stored_query(f"SELECT * FROM {reader.name()}")
    options, partition = Options("COPY INTO", {}), None
    while not reader.done:
        if partition is None and reader.accept("PARTITION BY"):
            partition = reader.expression(*(f"{key} =" for key in _KEYS), "HEADER")
        elif reader.peek(1) != "=" and reader.accept("HEADER"):
            options.values["HEADER"] = True
        elif not options.read_more(reader):
            raise reader.unexpected()
    return Unload(target, query, partition, options)
