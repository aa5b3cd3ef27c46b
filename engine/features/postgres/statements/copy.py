"""`COPY ... FROM STDIN` and `COPY ... TO STDOUT`. The `Connection` moves the data while they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from snowpond.engine.base import types
from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, unsupported
from snowpond.engine.base.types import JSON_KINDS, Kind, SqlType
from snowpond.engine.commands.dml.insert import insertion, read_column_list
from snowpond.engine.commands.dml.writing import DmlStatement, columns_named, plan_delta, table_to_insert_into, write
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundExpr, BoundRelation
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.postgres.connection import Connection
from snowpond.engine.features.postgres.statements.copy_options import CopyFormat, read_copy_format
from snowpond.engine.features.postgres.statements.cursors import read_query
from snowpond.engine.features.postgres.values.parameters import Slot
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Column, Table
from snowpond.engine.model.results import Result, ResultColumn
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Statement, statement
from snowpond.engine.runtime.retries import with_retries
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class CopyOut(Statement):
    CHECKS = Checks.INNER

    query: str
    copy_format: CopyFormat

    statement_kind = StatementKind(Verb.OTHER, "COPY")

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("COPY ... TO STDOUT")
        client = Connection.of(session, "COPY ... TO STDOUT")
        result = read_query(session, self.query, binds).run(session, binds)
        session.running.mark_not_retryable()  # rows that were sent stay sent
        try:
            count = client.copy_out(result, self.copy_format)
        finally:
            result.close()
        return Result.counts({"number of rows copied": count}, count)


@dataclass(frozen=True)
class CopyIn(DmlStatement):
    """It is an INSERT of all the rows, or of none."""

    table: Name
    columns: Sequence[Ident]
    copy_format: CopyFormat

    statement_kind = StatementKind(Verb.COPY)

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("COPY ... FROM STDIN")
        client, context = Connection.of(session, "COPY ... FROM STDIN"), Context(session)
        table = table_to_insert_into(context, self.table)
        columns = columns_named(context, table, self.columns) or table.writable_columns
        session.running.mark_not_retryable()  # the client sends its data once
        count = 0
        with session.atomic():
            for batch in client.copy_in([column.name for column in columns], self.copy_format):
                self._insert(session, table.id, columns, batch)
                count += len(batch)
        return Result.counts({"number of rows copied": count}, count)

    def _insert(self, session: Session, table_id: int, columns: Sequence[Column], batch: list[list[Any]]) -> None:
        given = [self._decode(batch, index, column.type) for index, column in enumerate(columns)]

        def attempt() -> None:
            context = Context(session)
            table = context.catalog.live(Table, table_id)  # by id, or a SWAP would split the rows between two tables
            if table is None:
                raise SqlError(f"Table '{self.table}' was dropped during the COPY", Condition.UNDEFINED_TABLE)
            present = columns_named(context, table, [Ident(column.name) for column in columns])
            rows = context.computed_rows([ResultColumn("", type_) for type_ in given], lambda session, binds: batch)
            write(session, plan_delta(context, insertion(context, table, present, _parsed(context, rows, present))))

        if batch:
            with_retries(session, attempt)  # running the whole statement again would ask for the data again

    def _decode(self, batch: list[list[Any]], index: int, type_: SqlType) -> SqlType:
        """Make one column of the batch into values of the type returned. Most stay text, for Snowflake's casts."""
        is_binary, slot = self.copy_format.format == "binary", Slot.used_as(type_)
        if is_binary or type_.kind is Kind.BINARY:
            for record in batch:
                if (value := record[index]) is not None:
                    record[index] = slot.plain(value if is_binary else value.encode(), is_binary)
        is_typed = type_.kind is Kind.BINARY or (is_binary and type_.carrier.kind not in JSON_KINDS | {Kind.NUMBER})
        return slot.type if is_typed else types.TEXT


def _parsed(context: Context, rows: BoundRelation, columns: Sequence[Column]) -> BoundRelation:
    """With PARSE_JSON around what goes into semi-structured columns."""

    def parsed(text: BoundExpr, type_: SqlType) -> BoundExpr:
        if type_.carrier.kind not in JSON_KINDS:
            return text
        variant = apply("PARSE_JSON", Scope(context), text)
        return variant if type_.kind in JSON_KINDS else cast(context, variant, type_)

    values = [parsed(field.read("given"), column.type) for field, column in zip(rows.fields, columns, strict=True)]
    pairs = list(zip(values, rows.fields, strict=True))
    query = sql.select([sql.alias(value.tree, field.slot) for value, field in pairs], sql.aliased(rows.tree, "given"))
    return BoundRelation(query, [replace(field, type=value.type) for value, field in pairs])


@statement("COPY")
def parse_copy(reader: Reader) -> Statement | None:
    if reader.at("INTO") or (reader.at("FILES") and reader.peek(1) == "INTO"):
        return None
    if reader.accept("("):
        query = reader.source()
        reader.expect(") TO")
    else:
        table, columns = reader.name(), read_column_list(reader)
        if reader.expect("FROM", "TO") == "FROM":
            _expect_client(reader)
            return CopyIn(table, columns, read_copy_format(reader, inward=True))
        query = f"SELECT {', '.join(map(str, columns)) or '*'} FROM {table}"
    _expect_client(reader)
    return CopyOut(query, read_copy_format(reader, inward=False))


def _expect_client(reader: Reader) -> None:
    if not reader.accept("STDIN", "STDOUT"):
        hint = "Use STDIN or STDOUT, as psql's \\copy does, or a stage and COPY INTO."
        raise unsupported("PostgreSQL's COPY with a file or program on the server", hint)
