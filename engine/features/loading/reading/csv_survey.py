"""Finds out whether DuckDB's reader would split a CSV file as `csv_records` does, some twenty times faster than that.

DuckDB forgives what Snowflake does not, and the other way round. They agree on RFC 4180 with one kind of line ending
and no escapes, so that is what the survey looks for, and on the way it counts each record's fields.
"""

from __future__ import annotations

import codecs
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.bits import Bitmap
from snowpond.engine.features.loading.reading.csv_records import BLANKS

if TYPE_CHECKING:
    from numpy.typing import NDArray

LONGEST_LINE = 2**21
"""DuckDB's reader sizes its buffers by this. A record can be a piece longer before the survey gives up."""
_MOST_FIELDS = 2000
_MOST_OF_WRONG_WIDTH = 200_000
_LF, _CR = b"\n\r"


class _Disagreement(Exception):
    pass


@dataclass
class CsvSurvey:
    format: Format
    expected_width: int | None
    records: int = 0
    widths: set[int] = field(default_factory=set)
    wrong_width: list[int] = field(default_factory=list)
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

        format_, data = self.format, np.frombuffer(block, np.uint8)
        quote, is_feed = format_.field_optionally_enclosed_by, data == _LF
        ends = feeds = np.flatnonzero(is_feed)
        delimiters = Bitmap.where(data == ord(format_.field_delimiter))
        if is_quoted := bool(quote) and quote.encode() in block:
            quotes = Bitmap.where(data == ord(quote))
            enclosed = quotes.between_pairs()
            ends, delimiters = feeds[~enclosed.has(feeds)], delimiters - enclosed
        if not len(ends):
            return block
        size = int(ends[-1]) + 1
        whole = block[:size]
        if not whole.isascii():
            whole.decode()
        _require(b"\0" not in whole)
        self.possible_nulls |= {marker for marker in format_.null_if if marker.encode()[:1] in whole}
        self._check_lines(whole, data[:size], ends, spans_lines=bool(feeds[len(ends) - 1] != ends[-1]))
        self._check_escapes(whole, data[:size])
        if is_quoted or format_.trim_space:
            borders = delimiters | Bitmap.where(is_feed if self.line_ending == b"\n" else is_feed | (data == _CR))
            if is_quoted:
                _require(not _stray_quotes(quotes, enclosed, borders).any_before(size))
            if format_.trim_space:
                blanks = Bitmap.where(_among(data, BLANKS.replace(format_.field_delimiter, "")))
                at_edges = (blanks & borders.following(with_first=True)) | (blanks.following() & borders)
                _require(not at_edges.any_before(size))
        widths = np.diff(delimiters.count_before(ends), prepend=0) + 1
        self._count(widths, np.diff(ends, prepend=-1) == len(self.line_ending))
        return block[size:]

    def _check_lines(self, whole: bytes, data: NDArray[Any], ends: NDArray[Any], *, spans_lines: bool) -> None:
        self.line_ending = self.line_ending or (b"\r\n" if whole.endswith(b"\r\n") else b"\n")
        if self.line_ending == b"\n":
            _require(b"\r" not in whole)
        else:
            _require((data[ends - 1] == _CR).all() and not ((data[:-1] == _CR) & (data[1:] != _LF)).any())
        if spans_lines:
            self.has_enclosed_lines = True
            header = whole[: ends[: self._header_lines].max(initial=0)]
            _require(self.format.multi_line and header.count(b"\n") < max(self._header_lines, 1))

    def _check_escapes(self, whole: bytes, data: NDArray[Any]) -> None:
        format_ = self.format
        escape = format_.escape_unenclosed_field
        _require(format_.escape in ("", format_.field_optionally_enclosed_by) or format_.escape.encode() not in whole)
        if escape and escape.encode() in whole:
            escaped = data[(data == escape.encode()[-1]).nonzero()[0] + 1]
            specials = f"{escape}{format_.field_delimiter}{format_.field_optionally_enclosed_by}\r\n"
            _require(escape.isascii() and not _among(escaped, specials).any())

    def _count(self, widths: NDArray[Any], is_blank: NDArray[Any]) -> None:
        skipped = min(self._header_lines, len(widths))
        self._header_lines -= skipped
        _require(not is_blank[: skipped if self.format.skip_blank_lines else None].any())
        widths = widths[skipped:][~is_blank[skipped:]]
        if len(widths):
            self.widths |= {int(widths.min()), int(widths.max())}
            _require(max(self.widths) <= _MOST_FIELDS and (max(self.widths) > 1 or not is_blank.any()))
        if self.expected_width:
            self.wrong_width += ((widths != self.expected_width).nonzero()[0] + self.records + 1).tolist()
            _require(len(self.wrong_width) <= _MOST_OF_WRONG_WIDTH)
        self.records += len(widths)


def _stray_quotes(quotes: Bitmap, enclosed: Bitmap, borders: Bitmap) -> Bitmap:
    """Where a quote neither opens a field, nor closes one, nor is doubled."""
    neighbours = quotes | borders
    opening, closing = quotes & enclosed, quotes - enclosed
    return (opening - neighbours.following(with_first=True)) | (closing.following() - neighbours)


def _among(values: NDArray[Any], characters: str) -> NDArray[Any]:
    found: NDArray[Any] = values == ord(characters[0])
    for character in characters[1:]:
        found |= values == ord(character)
    return found


def _require(condition: object) -> None:
    if not condition:
        raise _Disagreement
