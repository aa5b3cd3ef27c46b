"""Snowflake's CSV, record by record. This reader is the definition: DuckDB's is used only where the two agree."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

from snowpond.engine.base.errors import Condition
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.records import LONGEST_RECORD, Fault, Record, size_of, too_long
from snowpond.engine.features.loading.reading.text import decoded, encoding_fault, legible

BLANKS = " \t"
MOST_FIELDS = 100_000
_TOO_LONG_HINT = "Check RECORD_DELIMITER, and look for a quote that is never closed."


class _Malformed(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


class CsvReader:
    """Iterate it once. A line is what RECORD_DELIMITER ends, and quotes or escapes can join several into a record."""

    def __init__(self, path: Path, format_: Format) -> None:
        self._format = format_
        self._line_number, self._offset = 1, 0
        self._lines = self._split(self._without_header(decoded(path, format_)))
        self._nulls: frozenset[str] = frozenset()
        delimiter, quote = re.escape(format_.field_delimiter) or "(?!)", format_.field_optionally_enclosed_by
        outer = re.escape(format_.escape_unenclosed_field) or "(?!)"
        inner = re.escape(format_.escape.replace(quote, "")) or "(?!)"
        self._blanks = "".join(c for c in BLANKS if format_.trim_space and c not in format_.field_delimiter)
        blanks = f"[{self._blanks}]*" if self._blanks else ""
        self._opening = re.compile(blanks + (quote or "(?!)"))
        self._enclosed = re.compile(f"(?:{inner}.|{quote}{quote}|(?!{inner})[^{quote or ' '}])*+", re.DOTALL)
        self._closing = re.compile(quote + blanks)
        self._unenclosed = re.compile(f"(?:{outer}(?:{delimiter}|{outer})|(?!{delimiter}|{outer}\\Z).)*+", re.DOTALL)
        self._escaped_inside = re.compile(f"(?:{inner}|{quote}(?={quote}))({quote}|{inner})")
        self._escaped_outside = re.compile(f"{outer}({delimiter}|{outer}|\\A{quote or '(?!)'})")
        self.header_record = next(iter(self), None) if format_.parse_header else None
        self._nulls = frozenset((*format_.null_if, *[""] * format_.empty_field_as_null))

    def __iter__(self) -> Iterator[Record]:
        format_, nulls, blanks = self._format, self._nulls, self._blanks
        delimiter = format_.field_delimiter
        # A line holds no record delimiter, which so stands in for a character that is NONE.
        quote = format_.field_optionally_enclosed_by or format_.record_delimiter
        escape = format_.escape_unenclosed_field or format_.record_delimiter
        for text, ending in self._lines:
            line, offset = self._line_number, self._offset
            if not text and format_.skip_blank_lines:
                continue
            if quote in text or escape in text or not delimiter:
                record = self._parse_record(text, ending)
            else:
                fields = text.split(delimiter, MOST_FIELDS)
                fields = [field.strip(blanks) for field in fields] if blanks else fields
                values: Sequence[str | None] = fields
                if not nulls.isdisjoint(fields):
                    values = [None if each in nulls else each for each in fields]
                record = Record(line, offset, text, values)
            if fault := encoding_fault(record.text, format_):
                record = record._replace(fault=fault)
            yield record

    @property
    def header(self) -> tuple[str, ...]:
        """The columns' names, under PARSE_HEADER."""
        return tuple(self.header_record.value) if self.header_record else ()

    def _parse_record(self, text: str, ending: str) -> Record:
        line, offset = self._line_number, self._offset
        self._text, self._ending, self._at = text, ending, 0
        self._earlier: list[str] = []
        self._passed = 0
        values: list[str | None] = []
        starts: list[int] = []
        fault, delimiter = None, self._format.field_delimiter
        try:
            while len(values) <= MOST_FIELDS:
                starts.append(self._passed + self._at)
                opening = self._opening.match(self._text, self._at)
                values.append(self._read_enclosed(opening.end()) if opening else self._read_unenclosed())
                if self._at == len(self._text):
                    break
                if not (delimiter and self._text.startswith(delimiter, self._at)):
                    found = legible(self._text[self._at])
                    raise self._malformed(
                        f"Found character '{found}' instead of field delimiter '{delimiter}'",
                        Condition.MISSING_DELIMITER,
                    )
                self._at += len(delimiter)
        except _Malformed as error:
            fault = error.fault._replace(field=len(starts) - 1)
        return Record(line, offset, "".join([*self._earlier, self._text]), values, fault, starts)

    def _read_enclosed(self, start: int) -> str | None:
        parts, self._at = [], start
        while True:
            parts.append(self._take(self._enclosed, self._escaped_inside))
            if closing := self._closing.match(self._text, self._at):
                self._at = closing.end()
                value = "".join(parts)
                return None if self._nulls and value in self._format.null_if else value
            parts.append(self._ending)
            if not self._continue_on_next_line():
                quote = self._format.field_optionally_enclosed_by
                end = "file" if self._format.multi_line else "line"
                raise self._malformed(
                    f"Matching enclosing character '{quote}' not found before end of {end}", Condition.UNCLOSED_FIELD
                )

    def _read_unenclosed(self) -> str | None:
        text, start, escape = self._text, self._at, self._format.escape_unenclosed_field
        value = self._take(self._unenclosed, self._escaped_outside)
        written = text[start : self._at]
        while escape and self._at == len(self._text) - 1 and self._text.endswith(escape):
            ending, self._at = self._ending, self._at + 1
            if not self._continue_on_next_line():
                return value + escape
            value = written = value + ending + self._take(self._unenclosed, self._escaped_outside)
        value = value.strip(self._blanks)
        return None if value in self._nulls or written.strip(self._blanks) in self._nulls else value

    def _take(self, run: re.Pattern[str], escaped: re.Pattern[str]) -> str:
        match = run.match(self._text, self._at)
        assert match
        self._at = match.end()
        return escaped.sub(r"\1", match[0])

    def _continue_on_next_line(self) -> bool:
        """Carry the record on to the next line, if it may and there is one."""
        line = self._line_number - len(self._earlier)
        if not self._format.multi_line or (following := next(self._lines, None)) is None:
            return False
        self._earlier.append(self._text + self._ending)
        self._passed += len(self._earlier[-1])
        if self._passed + 64 * len(self._earlier) > LONGEST_RECORD:
            raise too_long(line, _TOO_LONG_HINT)
        (self._text, self._ending), self._at = following, 0
        return True

    def _malformed(self, message: str, condition: Condition) -> _Malformed:
        return _Malformed(Fault(message, condition, at=self._passed + self._at))

    def _without_header(self, pieces: Iterator[str]) -> Iterator[str]:
        """SKIP_HEADER counts lines of text, whatever the format's delimiters and quotes are."""
        ending = "\r" if self._format.record_delimiter == "\r" else "\n"
        for piece in pieces:
            if remaining := self._format.skip_header - self._line_number + 1:
                *skipped, rest = piece.split(ending, remaining)
                rest = rest if len(skipped) == remaining else ""
                self._line_number += len(skipped)
                self._offset += size_of(piece) - size_of(rest)
                piece = rest
            if piece:
                yield piece
                break
        yield from pieces

    def _split(self, pieces: Iterator[str]) -> Iterator[tuple[str, str]]:
        """Each line and its ending. The line number and offset are those of the line that was given last."""
        delimiter, rest = self._format.record_delimiter, ""
        for piece in chain(pieces, [None]):
            if piece is None:
                lines, delimiter = [rest] * bool(rest), ""
            else:
                *lines, rest = (rest + piece).split(delimiter) if delimiter else [rest + piece]
            for line in lines:
                is_crlf = delimiter == "\n" and line.endswith("\r")
                yield (line[:-1], "\r\n") if is_crlf else (line, delimiter)
                self._line_number += 1
                self._offset += size_of(line) + len(delimiter)
            if len(rest) > LONGEST_RECORD:
                raise too_long(self._line_number, _TOO_LONG_HINT)


def start_of(record: Record, field: int, format_: Format) -> int:
    """Where a field starts in the record's text, or the end of the text if there is no such field."""
    if record.starts:
        return record.starts[field] if field < len(record.starts) else len(record.text)
    before = record.text.split(format_.field_delimiter, field)[:field]
    return min(sum(len(each) + len(format_.field_delimiter) for each in before), len(record.text))


def width_mismatch(record: Record, width: int, format_: Format) -> Fault:
    count, what = len(record.value), "its header" if format_.parse_header else "the corresponding table"
    if not record.text:
        return Fault(
            "End of record reached while expected to parse a column: the line is blank", Condition.BLANK_RECORD, field=1
        )
    message = f"Number of columns in file ({count}) does not match that of {what} ({width})"
    return Fault(message, Condition.FIELD_COUNT, field=min(count, width))
