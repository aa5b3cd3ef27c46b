"""Records from COPY's data, which comes in pieces that end anywhere. Nothing here does I/O."""

import re
from collections.abc import Iterable, Iterator, Sequence

from snowpond.engine.api import Condition, SqlError, invalid
from snowpond.engine.features.postgres.api import CopyFormat, decoded

SIGNATURE = b"PGCOPY\n\xff\r\n\0"
_END_MARK = "\\."
_ESCAPE = re.compile(rb"\\(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2})|(.))", re.DOTALL)
_CONTROLS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}
_LONGEST_RECORD = 256 * 2**20


def bad_data(message: str) -> SqlError:
    return invalid(message, Condition.BAD_FILE_FORMAT)


def text_records(pieces: Iterable[bytes], copy_format: CopyFormat) -> Iterator[list[str | None]]:
    delimiter, null = copy_format.delimiter, copy_format.null
    field = re.compile(rf"(?:\A|{re.escape(delimiter)})((?:[^\\{re.escape(delimiter)}]++|\\.)*+)", re.DOTALL)
    lines = _lines(pieces)
    for line in lines:
        if (line := line.removesuffix("\r")) == _END_MARK:
            return
        if "\\" not in line:
            yield [None if raw == null else raw for raw in line.split(delimiter)]
            continue
        parts = [line]
        while (len(parts[-1]) - len(parts[-1].rstrip("\\"))) % 2:  # the line break is escaped
            if (following := next(lines, None)) is None:
                raise bad_data("The data ends in a backslash")
            parts.append(following)
        # The delimiter in front makes an empty first field a match of its own.
        raws = field.findall(delimiter + "\n".join(parts))[1:]
        yield [None if raw == null else _unescaped(raw) for raw in raws]


def csv_records(
    pieces: Iterable[bytes], copy_format: CopyFormat, force_null: Sequence[bool], force_not_null: Sequence[bool]
) -> Iterator[list[str | None]]:
    def is_null(index: int, was_quoted: bool) -> bool:
        return index < len(force_null) and (force_null[index] if was_quoted else not force_not_null[index])

    null, lines = copy_format.null, _lines(pieces)
    for line in lines:
        if copy_format.quote in line:
            fields = _quoted_fields(line, lines, copy_format)
            yield [None if text == null and is_null(i, quoted) else text for i, (text, quoted) in enumerate(fields)]
        elif (line := line.removesuffix("\r")) == _END_MARK:
            return
        else:
            texts = enumerate(line.split(copy_format.delimiter))
            yield [None if text == null and is_null(index, False) else text for index, text in texts]


def binary_records(pieces: Iterable[bytes]) -> Iterator[list[bytes | None]]:
    source, buffer = iter(pieces), bytearray()

    def has(size: int) -> bool:
        while len(buffer) < size and (piece := next(source, None)) is not None:
            buffer.extend(piece)
        return len(buffer) >= size

    def take(size: int) -> bytes:
        if not 0 <= size <= _LONGEST_RECORD or not (len(buffer) >= size or has(size)):
            raise bad_data("The binary data is cut short, or has an invalid length")
        data = bytes(buffer[:size])
        del buffer[:size]
        return data

    if take(len(SIGNATURE)) != SIGNATURE or take(4)[:2] != b"\0\0":
        raise bad_data("The data does not start as PostgreSQL's binary format does")
    take(int.from_bytes(take(4)))
    while has(1) and (count := int.from_bytes(take(2), signed=True)) != -1:
        yield [None if (size := int.from_bytes(take(4), signed=True)) == -1 else take(size) for _ in range(count)]
    if has(1):
        raise bad_data("There is data after the end mark")


def _lines(pieces: Iterable[bytes]) -> Iterator[str]:
    pending = bytearray()
    for piece in pieces:
        whole, separator, rest = piece.rpartition(b"\n")
        if separator:
            yield from decoded(bytes(pending) + whole).split("\n")
            pending.clear()
        pending += rest
        _check_length(len(pending))
    if pending:
        yield decoded(bytes(pending))


def _check_length(size: int) -> None:
    if size > _LONGEST_RECORD:
        raise invalid(f"A row is over the limit of {_LONGEST_RECORD:,} bytes", Condition.LIMIT_EXCEEDED)


def _unescaped(raw: str) -> str:
    def meaning(found: re.Match[bytes]) -> bytes:
        octal, hexadecimal, sign = found.groups()
        return _CONTROLS.get(sign, sign) if sign else bytes([int(octal, 8) & 0xFF if octal else int(hexadecimal, 16)])

    return decoded(_ESCAPE.sub(meaning, raw.encode())) if "\\" in raw else raw


def _quoted_fields(line: str, lines: Iterator[str], copy_format: CopyFormat) -> list[tuple[str, bool]]:
    """Each field, and whether any of it was quoted. One may go on in the next `lines`."""
    quote, escape = re.escape(copy_format.quote), re.escape(copy_format.escape)
    escaped = re.compile(f"{escape}([{escape}{quote}])")
    inside = re.compile(f"(?:[^{escape}{quote}]++|{escape}[{escape}{quote}]|(?!{quote}){escape})*+")
    fields: list[tuple[str, bool]] = []
    text, was_quoted, offset = "", False, 0
    while True:
        opening = line.find(copy_format.quote, offset)
        first, *others = (line[offset:opening] if opening >= 0 else line[offset:].removesuffix("\r")).split(
            copy_format.delimiter
        )
        text += first
        for other in others:
            fields.append((text, was_quoted))
            text, was_quoted = other, False
        if opening < 0:
            return [*fields, (text, was_quoted)]
        was_quoted, offset = True, opening + 1
        while (found := inside.match(line, offset)) and found.end() == len(line):
            text += escaped.sub(r"\1", found[0]) + "\n"
            _check_length(len(text))
            if (following := next(lines, None)) is None:
                raise bad_data("A quoted CSV field is not closed")
            line, offset = following, 0
        assert found is not None
        text, offset = text + escaped.sub(r"\1", found[0]), found.end() + 1
