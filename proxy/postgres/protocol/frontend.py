"""The bodies of the messages that clients send. A malformed one raises SqlError, and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from snowpond.engine.base.errors import SqlError, State


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        culprit = data[error.start : error.end].hex()
        raise SqlError(f"Invalid byte sequence for encoding UTF8: 0x{culprit}", State.INVALID_ENCODING) from None


def malformed(why: str) -> SqlError:
    return SqlError(f"Invalid message format: {why}", State.PROTOCOL_VIOLATION)


class Fields:
    """Reads a message's fields in order."""

    def __init__(self, body: bytes) -> None:
        self._body = body
        self._offset = 0

    @property
    def done(self) -> bool:
        return self._offset == len(self._body)

    def take(self, size: int) -> bytes:
        start, self._offset = self._offset, self._offset + size
        if size < 0 or self._offset > len(self._body):
            raise malformed("a field runs past the end")
        return self._body[start : self._offset]

    def unsigned(self, size: int) -> int:
        return int.from_bytes(self.take(size))

    def signed(self, size: int) -> int:
        return int.from_bytes(self.take(size), signed=True)

    def string(self) -> str:
        return decoded(self.take(self._body.find(0, self._offset) - self._offset + 1 or -1)[:-1])

    def value(self) -> bytes | None:
        size = self.signed(4)
        return None if size == -1 else self.take(size)

    def formats(self) -> list[bool]:
        """Whether each is binary."""
        codes = [self.unsigned(2) for _ in range(self.unsigned(2))]
        if any(code > 1 for code in codes):
            raise malformed(f"unknown format code {max(codes)}")
        return [bool(code) for code in codes]

    def end(self) -> None:
        if not self.done:
            raise malformed("there is data after the last field")


class Parse(NamedTuple):
    name: str
    text: str
    oids: list[int]


class Bind(NamedTuple):
    portal: str
    statement: str
    binary_values: list[bool]
    values: list[bytes | None]
    binary_results: list[bool]


class Target(NamedTuple):
    """What Describe and Close name."""

    is_portal: bool
    name: str


class Execute(NamedTuple):
    portal: str
    limit: int | None


def text(body: bytes) -> str:
    fields = Fields(body)
    string = fields.string()
    fields.end()
    return string


def startup_parameters(fields: Fields) -> dict[str, str]:
    parameters = {}
    while name := fields.string():
        parameters[name] = fields.string()
    fields.end()
    return parameters


def parse(body: bytes) -> Parse:
    fields = Fields(body)
    message = Parse(fields.string(), fields.string(), [fields.unsigned(4) for _ in range(fields.unsigned(2))])
    fields.end()
    return message


def bind(body: bytes) -> Bind:
    fields = Fields(body)
    portal, statement, formats = fields.string(), fields.string(), fields.formats()
    values = [fields.value() for _ in range(fields.unsigned(2))]
    message = Bind(portal, statement, for_each(formats, len(values)), values, fields.formats())
    fields.end()
    return message


def target(body: bytes) -> Target:
    if body[:1] not in (b"S", b"P"):
        raise malformed("expected a statement or a portal")
    return Target(body[:1] == b"P", text(body[1:]))


def execute(body: bytes) -> Execute:
    fields = Fields(body)
    message = Execute(fields.string(), max(fields.signed(4), 0) or None)
    fields.end()
    return message


def for_each(formats: Sequence[bool], count: int) -> list[bool]:
    """No format means text, and one stands for all."""
    if len(formats) <= 1:
        return [any(formats)] * count
    if len(formats) != count:
        raise malformed(f"{len(formats)} formats for {count} values")
    return list(formats)
