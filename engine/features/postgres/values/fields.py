"""Reads the fields of a message or a binary array. Malformed bytes raise SqlError, and nothing else."""

from snowpond.engine.base.errors import Condition, SqlError


def decoded(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        culprit = data[error.start : error.end].hex()
        raise SqlError(f"Invalid byte sequence for encoding UTF8: 0x{culprit}", Condition.INVALID_ENCODING) from None


def malformed(why: str) -> SqlError:
    return SqlError(f"Invalid message format: {why}", Condition.PROTOCOL_VIOLATION)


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
