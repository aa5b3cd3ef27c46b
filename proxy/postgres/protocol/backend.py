"""The messages that the server sends, but for a few without data, which buenavista's handler writes."""

from collections.abc import Sequence
from struct import Struct

from buenavista.postgres import ServerResponse

from snowpond.engine.api import Dialect, ResultColumn, SqlError
from snowpond.engine.features.postgres.api import ResultChanged, header_of, modifier_of, sent_as

_FIELD = Struct("!IhIhih")


def message(code: bytes, body: bytes = b"") -> bytes:
    return code + (len(body) + 4).to_bytes(4) + body


def string(text: str) -> bytes:
    return text.replace("\0", "\\0").encode(errors="replace") + b"\0"


EMPTY_QUERY = message(ServerResponse.EMPTY_QUERY_RESPONSE)
NO_DATA = message(ServerResponse.NO_DATA)
COPY_DONE = message(b"c")


def authentication(step: int, data: bytes) -> bytes:
    return message(ServerResponse.AUTHENTICATION_REQUEST, step.to_bytes(4) + data)


def negotiation(unknown_options: Sequence[str]) -> bytes:
    """Says that the newest protocol here is 3.0."""
    return message(b"v", (3 << 16).to_bytes(4) + len(unknown_options).to_bytes(4) + _strings(unknown_options))


def error(failure: SqlError, severity: str = "ERROR") -> bytes:
    hint = [f"H{failure.hint}"] if failure.hint else []
    routine = ["RRevalidateCachedQuery"] if isinstance(failure, ResultChanged) else []
    return _report(
        ServerResponse.ERROR_RESPONSE, severity, failure.condition.postgres_sqlstate, str(failure), *hint, *routine
    )


def notice(text: str) -> bytes:
    return _report(ServerResponse.NOTICE_RESPONSE, "NOTICE", "00000", text)


def parameter_description(oids: Sequence[int]) -> bytes:
    body = len(oids).to_bytes(2) + b"".join(oid.to_bytes(4) for oid in oids)
    return message(ServerResponse.PARAMETER_DESCRIPTION, body)


def row_description(columns: Sequence[ResultColumn], dialect: Dialect, binary: Sequence[bool]) -> bytes:
    parts = [len(columns).to_bytes(2)]
    for column, is_binary in zip(columns, binary, strict=True):
        type_ = sent_as(column)
        parts += (
            string(header_of(column, dialect)),
            _FIELD.pack(0, 0, type_.oid, type_.size, modifier_of(column.type), is_binary),
        )
    return message(ServerResponse.ROW_DESCRIPTION, b"".join(parts))


def command_complete(tag: str) -> bytes:
    return message(ServerResponse.COMMAND_COMPLETE, string(tag))


def copy_response(*, inward: bool, binary: bool, columns: int) -> bytes:
    return message(b"G" if inward else b"H", binary.to_bytes(1) + columns.to_bytes(2) + binary.to_bytes(2) * columns)


def _report(code: bytes, severity: str, state: str, text: str, *more: str) -> bytes:
    return message(code, _strings([f"S{severity}", f"V{severity}", f"C{state}", f"M{text}", *more]) + b"\0")


def _strings(texts: Sequence[str]) -> bytes:
    return b"".join(map(string, texts))
