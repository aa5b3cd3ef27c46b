"""The messages that carry COPY's data, in each direction."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from buenavista.postgres import ClientCommand

from snowpond.engine.api import Chunk, Condition, Result, Session, SqlError
from snowpond.engine.features.postgres.api import CopyFormat, header_of, marked
from snowpond.proxy.postgres.copying import reading, writing
from snowpond.proxy.postgres.protocol import backend, frontend
from snowpond.proxy.postgres.protocol.channel import Channel, violation

_DATA, _DONE, _FAIL = b"d", b"c", b"f"
_BATCH_BYTES = 4 * 2**20


def send(session: Session, channel: Channel, result: Result, copy_format: CopyFormat) -> int:
    """Returns the number of rows."""
    count, zone, is_binary = 0, session.parameters["TIMEZONE"], copy_format.format == "binary"

    def chunks() -> Iterator[Chunk]:
        nonlocal count
        for chunk in filter(len, result.chunks):
            session.check_cancelled()
            count += len(chunk)
            yield chunk

    data: Iterable[bytes | memoryview] = writing.binary_data(chunks(), result.columns, zone)
    if not is_binary:
        names = [header_of(column, session.dialect) for column in result.columns]
        data = writing.text_data(chunks(), result.columns, zone, names, copy_format)
    channel.write(backend.copy_response(inward=False, binary=is_binary, columns=len(result.columns)))
    for messages in data:
        channel.write(messages)
    channel.write(backend.COPY_DONE)
    return count


def receive(
    session: Session, channel: Channel, names: list[str], copy_format: CopyFormat, timeout: Callable[[], float]
) -> Iterator[list[list[Any]]]:
    """The client's records, in batches of a few megabytes."""
    size = 0

    def pieces() -> Iterator[bytes]:
        nonlocal size
        while (message := channel.next_message(timeout()))[0] != _DONE:
            code, body = message
            session.check_cancelled()
            if code == _FAIL:
                raise SqlError(f"COPY FROM STDIN failed: {frontend.text(body)}", Condition.CANCELLED)
            if code == _DATA:
                size += len(body)
                yield body
            elif code not in (ClientCommand.SYNC, ClientCommand.FLUSH):
                raise violation(f"Unexpected message type 0x{code.hex()} during COPY FROM STDIN")

    incoming, batch = pieces(), []
    records = _records(incoming, names, copy_format)
    channel.write(backend.copy_response(inward=True, binary=copy_format.format == "binary", columns=len(names)))
    for number, record in enumerate(records, 1):
        if len(record) != len(names):
            raise reading.bad_data(f"Row {number} has {len(record)} fields, but COPY expects {len(names)}")
        batch.append(record)
        if size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    for _ in incoming:  # after an end mark, the client may still give up
        pass
    yield batch


def _records(pieces: Iterable[bytes], names: list[str], copy_format: CopyFormat) -> Iterator[list[Any]]:
    if copy_format.format == "binary":
        return reading.binary_records(pieces)
    forced = marked(copy_format.force_null, names), marked(copy_format.force_not_null, names)
    records = (
        reading.csv_records(pieces, copy_format, *forced)
        if copy_format.format == "csv"
        else reading.text_records(pieces, copy_format)
    )
    return islice(records, copy_format.header, None)
