"""The two statements. Each talks to the client while it runs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from buenavista.postgres import ClientCommand

from snowpond.engine.base import types
from snowpond.engine.base.data import dataclass, replace
from snowpond.engine.base.errors import SqlError, State, unsupported
from snowpond.engine.base.types import JSON_KINDS, Kind, SqlType
from snowpond.engine.commands.dml.insert import insertion, read_column_list
from snowpond.engine.commands.dml.writing import Modification, columns_named, plan_delta, writable_table, write
from snowpond.engine.compiler.binder.calls import apply
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.compiler.ir.typed import Rows
from snowpond.engine.duck import sql
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import Column, Table
from snowpond.engine.model.results import Chunk, Heading, Result
from snowpond.engine.runtime.dispatch import Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.runtime.transaction import DefinitionChanged
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader
from snowpond.proxy.postgres.client import Client
from snowpond.proxy.postgres.copying import reading, writing
from snowpond.proxy.postgres.copying.options import Layout, marked, read_layout
from snowpond.proxy.postgres.protocol import backend, frontend
from snowpond.proxy.postgres.protocol.channel import violation
from snowpond.proxy.postgres.statements.cursors import read_query
from snowpond.proxy.postgres.values.parameters import Slot

_DATA, _DONE, _FAIL = b"d", b"c", b"f"
_BATCH_BYTES = 4 * 2**20


@dataclass(frozen=True)
class CopyOut(Statement):
    query: str
    layout: Layout

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("COPY ... TO STDOUT")
        client, count = Client.of(session, "COPY ... TO STDOUT"), 0
        result = read_query(session, self.query, binds).run(session, binds)
        session.lasting_effects += 1  # rows that were sent stay sent
        zone = session.parameters["TIMEZONE"]
        is_binary = self.layout.format == "binary"

        def chunks() -> Iterator[Chunk]:
            nonlocal count
            for chunk in filter(len, result.chunks):
                session.check_cancelled()
                count += len(chunk)
                yield chunk

        data: Iterable[bytes | memoryview] = writing.binary_data(chunks(), result.columns, zone)
        if not is_binary:
            names = [column.label(session.style) for column in result.columns]
            data = writing.text_data(chunks(), result.columns, zone, names, self.layout)
        try:
            client.channel.write(backend.copy_response(inward=False, binary=is_binary, columns=len(result.columns)))
            for messages in data:
                client.channel.write(messages)
            client.channel.write(backend.COPY_DONE)
        finally:
            result.close()
        return Result.counts("COPY", {"number of rows copied": count}, count)


@dataclass(frozen=True)
class CopyIn(Modification):
    """It is an INSERT of all the rows, or of none."""

    table: Name
    columns: Sequence[Ident]
    layout: Layout

    def run(self, session: Session, binds: Binds) -> Result:
        session.allow_postgres("COPY ... FROM STDIN")
        client, context = Client.of(session, "COPY ... FROM STDIN"), Context(session)
        table = writable_table(context, self.table)
        columns = columns_named(context, table, self.columns) or table.writable_columns
        incoming, count = _Incoming(client), 0
        records = self._records(incoming, [column.name for column in columns])
        is_binary = self.layout.format == "binary"
        session.lasting_effects += 1  # the client sends its data once
        client.channel.write(backend.copy_response(inward=True, binary=is_binary, columns=len(columns)))
        with session.atomic():
            batch: list[list[Any]] = []
            for count, record in enumerate(records, 1):
                if len(record) != len(columns):
                    raise reading.bad_data(f"Row {count} has {len(record)} fields, but COPY expects {len(columns)}")
                batch.append(record)
                if incoming.size >= _BATCH_BYTES:
                    self._insert(session, table.id, columns, batch)
                    batch, incoming.size = [], 0
            for _ in incoming:  # after an end mark, the client may still give up
                pass
            self._insert(session, table.id, columns, batch)
        return Result.counts("COPY", {"number of rows copied": count}, count)

    def _records(self, pieces: Iterable[bytes], names: list[str]) -> Iterator[list[Any]]:
        layout = self.layout
        if layout.format == "binary":
            return reading.binary_records(pieces)
        forced = marked(layout.force_null, names), marked(layout.force_not_null, names)
        records = (
            reading.csv_records(pieces, layout, *forced)
            if layout.format == "csv"
            else reading.text_records(pieces, layout)
        )
        return islice(records, layout.header, None)

    def _insert(self, session: Session, table_id: int, columns: Sequence[Column], batch: list[list[Any]]) -> None:
        given = [self._decode(batch, index, column.type) for index, column in enumerate(columns)]
        while batch:
            context = Context(session)
            table = context.catalog.live(Table, table_id)  # by id, or a SWAP would split the rows between two tables
            if table is None:
                raise SqlError(f"Table '{self.table}' was dropped during the COPY", State.UNDEFINED_TABLE)
            present = columns_named(context, table, [Ident(column.name) for column in columns])
            rows = context.computed_rows([Heading("", type_) for type_ in given], lambda session, binds: batch)
            with suppress(DefinitionChanged):  # running the statement again would ask for the data again
                write(session, plan_delta(context, insertion(context, table, present, _parsed(context, rows, present))))
                return

    def _decode(self, batch: list[list[Any]], index: int, type_: SqlType) -> SqlType:
        """Make one column of the batch into values of the type returned. Most stay text, for Snowflake's casts."""
        is_binary, slot = self.layout.format == "binary", Slot.used_as(type_)
        if is_binary or type_.kind is Kind.BINARY:
            for record in batch:
                if (value := record[index]) is not None:
                    record[index] = slot.plain(value if is_binary else value.encode(), is_binary)
        is_typed = type_.kind is Kind.BINARY or (is_binary and type_.kind not in JSON_KINDS | {Kind.NUMBER})
        return slot.type if is_typed else types.TEXT


class _Incoming:
    """The data that the client sends, until it says that it is done."""

    def __init__(self, client: Client) -> None:
        self.size = 0
        self._pieces = self._receive(client)

    def __iter__(self) -> Iterator[bytes]:
        return self._pieces

    def _receive(self, client: Client) -> Iterator[bytes]:
        while (message := client.channel.next_message(client.patience))[0] != _DONE:
            code, body = message
            client.session.check_cancelled()
            if code == _FAIL:
                raise SqlError(f"COPY FROM STDIN failed: {frontend.text(body)}", State.CANCELLED)
            if code == _DATA:
                self.size += len(body)
                yield body
            elif code not in (ClientCommand.SYNC, ClientCommand.FLUSH):
                raise violation(f"Unexpected message type 0x{code.hex()} during COPY FROM STDIN")


def _parsed(context: Context, rows: Rows, columns: Sequence[Column]) -> Rows:
    """With PARSE_JSON around what goes into semi-structured columns."""
    values = [
        apply("PARSE_JSON", Scope(context), field.read("given"))
        if column.type.kind in JSON_KINDS
        else field.read("given")
        for field, column in zip(rows.fields, columns, strict=True)
    ]
    pairs = list(zip(values, rows.fields, strict=True))
    query = sql.select([sql.alias(value.tree, field.slot) for value, field in pairs], sql.aliased(rows.tree, "given"))
    return Rows(query, [replace(field, type=value.type) for value, field in pairs])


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
            return CopyIn(table, columns, read_layout(reader, inward=True))
        query = f"SELECT {', '.join(map(str, columns)) or '*'} FROM {table}"
    _expect_client(reader)
    return CopyOut(query, read_layout(reader, inward=False))


def _expect_client(reader: Reader) -> None:
    if not reader.accept("STDIN", "STDOUT"):
        hint = "Use STDIN or STDOUT, as psql's \\copy does, or a stage and COPY INTO."
        raise unsupported("PostgreSQL's COPY with a file or program on the server", hint)
