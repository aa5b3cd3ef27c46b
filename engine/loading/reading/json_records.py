"""The top-level values of a JSON file, or the elements of its outer arrays, without holding all of it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Raw

from snowpond.engine.loading.formats.options import Format
from snowpond.engine.loading.reading.records import LONGEST_RECORD, Fault, Record, size_of, too_long
from snowpond.engine.loading.reading.text import decoded, encoding_fault

_GAP = re.compile(r"[ \t\r\n,]*")
_TOKEN = re.compile(r"""[\[\]{}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_LOOKAHEAD = 64
_PARSE_ERROR = 100069


class _Duplicate(ValueError):
    pass


class JsonReader:
    """Iterate it once. A number with a fraction or an exponent is kept as it was written, in a `Raw`."""

    def __init__(self, path: Path, format_: Format) -> None:
        self._format = format_
        self._pieces = decoded(path, format_)
        self._text, self._at = "", 0
        self._line, self._offset, self._column = 1, 0, 0
        self._decoder = json.JSONDecoder(object_pairs_hook=self._object, parse_float=Raw, parse_constant=Raw)

    def __iter__(self) -> Iterator[Record]:
        is_in_array = False
        while self._skip_gap():
            if self._format.strip_outer_array and self._text[self._at] == "[]"[is_in_array]:
                is_in_array = not is_in_array
                self._pass(1)
                continue
            size, value, fault = self._read_value()
            text = self._text[self._at : self._at + size]
            if not self._format.multi_line and "\n" in text:
                fault = fault or _fault("a value spans lines, and MULTI_LINE is FALSE", text.index("\n"))
            yield Record(self._line, self._offset, text, value, encoding_fault(text, self._format) or fault)
            self._pass(size)
        if is_in_array:
            yield Record(self._line, self._offset, "", None, _fault("the outer array is not closed", 0))

    def _read_value(self) -> tuple[int, Any, Fault | None]:
        """The length of the next value, and the value or else its fault."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
                if end + _LOOKAHEAD < len(self._text) or not self._read_more():
                    return end - self._at, value, None
            except json.JSONDecodeError as error:
                is_cut = error.pos + _LOOKAHEAD > len(self._text) or error.msg.startswith("Unterminated string")
                if not (is_cut and self._read_more()):
                    return self._recover(_fault(_wording(error), error.pos - self._at))
            except _Duplicate as error:
                return self._balanced_size() or self._size_of_lines(), None, _fault(str(error), 0)
            except (RecursionError, ValueError):
                return self._size_of_lines(), None, _fault("a number is too long, or values are nested too deeply", 0)

    def _recover(self, fault: Fault) -> tuple[int, Any, Fault | None]:
        return self._size_of_lines(), None, fault

    def _balanced_size(self) -> int | None:
        """Up to the bracket that closes the next one."""
        while True:
            depth = 0
            for token in _TOKEN.finditer(self._text, self._at):
                depth += (token[0] in "[{") - (token[0] in "]}")
                if depth <= 0:
                    return token.end() - self._at
            if not self._read_more():
                return None

    def _size_of_lines(self) -> int:
        """Up to the next line that seems to start a value: one that is indented no further than this value is."""
        following = re.compile(rf"\r?\n[ \t]{{0,{self._column}}}[^\s}}\],]|\s*\]?\s*\Z" if self._column else
                               r"\r?\n[^\s}\],]|\s*\Z")
        while True:
            found = following.search(self._text, self._at + 1)
            if (found and found.end() < len(self._text)) or not self._read_more():
                return (found.start() if found else len(self._text)) - self._at

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs) and not self._format.allow_duplicate:
            seen: set[str] = set()
            for key, _ in pairs:
                if key in seen:
                    raise _Duplicate(f"duplicate object attribute {json.dumps(key)}")
                seen.add(key)
        if self._format.strip_null_values:
            return {key: value for key, value in fields.items() if value is not None}
        return fields

    def _skip_gap(self) -> bool:
        """Go to the next value, and say whether there is one."""
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._pass(len(gap[0]))
            if self._at < len(self._text) or not self._read_more():
                return self._at < len(self._text)

    def _pass(self, size: int) -> None:
        passed = self._text[self._at : self._at + size]
        self._at += size
        self._offset += size_of(passed)
        lines = passed.count("\n")
        self._line += lines
        self._column = size - passed.rfind("\n") - 1 if lines else self._column + size

    def _read_more(self) -> bool:
        if len(self._text) - self._at > LONGEST_RECORD:
            raise too_long(self._line, "If it is an array of records, set STRIP_OUTER_ARRAY = TRUE.")
        if (piece := next(self._pieces, None)) is None:
            return False
        self._text, self._at = self._text[self._at :] + piece, 0
        return True


def _wording(error: json.JSONDecodeError) -> str:
    return error.msg[0].lower() + error.msg[1:].removesuffix(" at").removesuffix(" starting")


def _fault(problem: str, index: int) -> Fault:
    return Fault(f"Error parsing JSON: {problem}", _PARSE_ERROR, index=index)
