"""Finds out whether DuckDB's reader would split a CSV file as `csv_records` does, some twenty times faster than that.

DuckDB forgives what Snowflake does not, and the other way round. They agree on RFC 4180 with one kind of line ending
and no escapes, so that is what the survey looks for, and on the way it counts each record's fields.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from dataclasses import field
from itertools import chain
from typing import TYPE_CHECKING, Any

from snowpond.engine.lazy import dataclass
from snowpond.engine.loading.formats.options import Format
from snowpond.engine.loading.reading.csv_records import BLANKS

if TYPE_CHECKING:
    from numpy.typing import NDArray

LONGEST_LINE = 2**21
"""DuckDB's reader sizes its buffers by this. A record can be a piece longer before the survey gives up."""
_MOST_FIELDS = 2000
_MOST_MISFITS = 200_000
_LF, _CR = b"\n\r"


class _Disagreement(Exception):
    pass


@dataclass
class Survey:
    format: Format
    expected_width: int | None
    records: int = 0
    widths: set[int] = field(default_factory=set)
    misfits: list[int] = field(default_factory=list)
    """The numbers of the records that do not have the expected width."""
    line_ending: bytes = b""
    has_enclosed_lines: bool = False
    possible_nulls: set[str] = field(default_factory=set)
    """Those of NULL_IF that may be in the file."""
    _header_lines: int = 0

    @staticmethod
    def suits(format_: Format) -> bool:
        delimiter = format_.field_delimiter
        is_plain = delimiter.isascii() and len(delimiter) == 1 and delimiter not in "\0\r\"'\\"
        return is_plain and format_.record_delimiter == "\n" and format_.empty_field_as_null

    def agrees(self, pieces: Iterable[bytes]) -> bool:
        self._header_lines = self.format.skip_header or self.format.parse_header
        pieces = filter(None, pieces)
        first, rest = next(pieces, b""), b""
        if first.startswith(codecs.BOM_UTF8) and not self.format.skip_byte_order_mark:
            return False
        try:
            for piece in chain([first.removeprefix(codecs.BOM_UTF8)], pieces):
                rest = self._take_records(rest + piece)
                _require(len(rest) < LONGEST_LINE // 4)
            _require(not rest or not (rest.endswith(b"\r") or self._take_records(rest + (self.line_ending or b"\n"))))
        except (_Disagreement, UnicodeDecodeError):
            return False
        return bool(self.records)

    def _take_records(self, block: bytes) -> bytes:
        """Look at the whole records of a block that starts with one, and give back the rest."""
        import numpy as np

        data, quote = np.frombuffer(block, np.uint8), self.format.field_optionally_enclosed_by.encode()
        is_quoted = bool(quote) and quote in block
        is_mark = (data == ord(self.format.field_delimiter)) | (data == _LF)
        marks = np.flatnonzero(is_mark | (data == quote[0]) if is_quoted else is_mark)
        kinds = data[marks]
        quotes, separators = marks[:0], marks
        if is_quoted:
            is_quote = kinds == quote[0]
            is_outside = ~(np.logical_xor.accumulate(is_quote) | is_quote)
            quotes, separators, kinds = marks[is_quote], marks[is_outside], kinds[is_outside]
        lasts = np.flatnonzero(kinds == _LF)
        if not len(lasts):
            return block
        ends = separators[lasts]
        size = int(ends[-1]) + 1
        whole, data = block[:size], data[:size]
        if not whole.isascii():
            whole.decode()
        _require(b"\0" not in whole)
        self.possible_nulls |= {marker for marker in self.format.null_if if marker.encode()[:1] in whole}
        self._check_lines(whole, data, ends, is_quoted)
        self._check_quotes(data, quotes[quotes < size])
        self._check_escapes_and_blanks(whole, data, separators[: lasts[-1] + 1])
        self._count(np.diff(lasts, prepend=-1), np.diff(ends, prepend=-1) == len(self.line_ending))
        return block[size:]

    def _check_lines(self, whole: bytes, data: NDArray[Any], ends: NDArray[Any], is_quoted: bool) -> None:
        self.line_ending = self.line_ending or (b"\r\n" if whole.endswith(b"\r\n") else b"\n")
        if self.line_ending == b"\n":
            _require(b"\r" not in whole)
        else:
            _require((data[ends - 1] == _CR).all() and (data[(data == _CR).nonzero()[0] + 1] == _LF).all())
        if is_quoted and whole.count(b"\n") > len(ends):
            self.has_enclosed_lines = True
            header = whole[: ends[: self._header_lines].max(initial=0)]
            _require(self.format.multi_line and header.count(b"\n") < max(self._header_lines, 1))

    def _check_quotes(self, data: NDArray[Any], quotes: NDArray[Any]) -> None:
        """Each opens a field, closes one, or is doubled. Index -1 is a line ending, as if one came before the block."""
        if len(quotes):
            neighbours = self.format.field_delimiter + self.format.field_optionally_enclosed_by + "\r\n"
            _require(
                _among(data[quotes[::2] - 1], neighbours).all() and _among(data[quotes[1::2] + 1], neighbours).all()
            )

    def _check_escapes_and_blanks(self, whole: bytes, data: NDArray[Any], separators: NDArray[Any]) -> None:
        format_ = self.format
        escape = format_.escape_unenclosed_field
        _require(format_.escape in ("", format_.field_optionally_enclosed_by) or format_.escape.encode() not in whole)
        if escape and escape.encode() in whole:
            escaped = data[(data == escape.encode()[-1]).nonzero()[0] + 1]
            _require(escape.isascii() and not _among(escaped, f"{escape}{format_.field_delimiter}\r\n").any())
        if format_.trim_space:
            last = separators - 1 - (data[separators - 1] == _CR)
            blanks = BLANKS.replace(format_.field_delimiter, "")
            _require(not any(_among(data[edge], blanks).any() for edge in (last, (separators + 1) % len(data))))

    def _count(self, widths: NDArray[Any], is_blank: NDArray[Any]) -> None:
        skipped = min(self._header_lines, len(widths))
        self._header_lines -= skipped
        _require(not is_blank[: skipped if self.format.skip_blank_lines else None].any())
        widths = widths[skipped:][~is_blank[skipped:]]
        if len(widths):
            self.widths |= {int(widths.min()), int(widths.max())}
            _require(max(self.widths) <= _MOST_FIELDS and (max(self.widths) > 1 or not is_blank.any()))
        if self.expected_width:
            self.misfits += ((widths != self.expected_width).nonzero()[0] + self.records + 1).tolist()
            _require(len(self.misfits) <= _MOST_MISFITS)
        self.records += len(widths)


def _among(values: NDArray[Any], characters: str) -> NDArray[Any]:
    found: NDArray[Any] = values == ord(characters[0])
    for character in characters[1:]:
        found |= values == ord(character)
    return found


def _require(condition: object) -> None:
    if not condition:
        raise _Disagreement
