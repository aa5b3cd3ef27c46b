"""The top-level values of a JSON file, or the elements of its outer arrays, without holding all of it."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import msgspec

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.compiler.conversions.variants.parsing import stored_form
from snowpond.engine.duck.tags import plain_json
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.records import LONGEST_RECORD, Fault, Record, size_of, too_long
from snowpond.engine.features.loading.reading.text import decoded, encoding_fault, legible
from snowpond.engine.features.loading.stages.paths import PIECE

_GAP = re.compile(r"[ \t\r\n,]*")
_TOKEN = re.compile(
    r"""[\[\]{}]|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|\r?\n(?P<indent>[ \t]*)(?=[^\s}\],])|\s*\Z"""
)
_HALF_CHARACTER = re.compile(r"\\u[dD][89a-fA-F]")
_LOOKAHEAD = 64
_UNDEFINED = msgspec.Raw(b"undefined")


class JsonReader:
    """Iterate it once. A number with a fraction or an exponent is kept as it was written, in a `msgspec.Raw`."""

    def __init__(self, path: Path, format_: Format) -> None:
        self._format = format_
        self._pieces = decoded(path, format_)
        self._text, self._at = "", 0
        self._line, self._offset, self._column = 1, 0, 0
        self._decoder = json.JSONDecoder(
            object_pairs_hook=self._object, parse_float=msgspec.Raw, parse_constant=msgspec.Raw
        )

    def __iter__(self) -> Iterator[Record]:
        is_in_array = False
        while self._skip_gap():
            if self._format.strip_outer_array and self._text[self._at] == "[]"[is_in_array]:
                is_in_array = not is_in_array
                self._pass(1)
                continue
            text, value, fault = self._read_standard() or self._read_leniently()
            if not self._format.multi_line and "\n" in text:
                fault = fault or _fault("a value spans lines, and MULTI_LINE is FALSE", text.index("\n"))
            value = _without_nulls(value) if self._format.strip_null_values else value
            yield Record(self._line, self._offset, text, value, encoding_fault(text, self._format) or fault)
            self._pass(len(text))
        if is_in_array:
            yield Record(self._line, self._offset, "", None, _fault("incomplete array value", 0))

    def _read_standard(self) -> tuple[str, Any, Fault | None] | None:
        """The next value's text and the value, if Python's quick parser takes it."""
        while True:
            try:
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos + _LOOKAHEAD > len(self._text) or error.msg.startswith("Unterminated string")
                if not (is_cut and self._read_more()):
                    return None
            except (RecursionError, ValueError):
                return None
            else:
                if end + _LOOKAHEAD < len(self._text) or not self._read_more():
                    text, following = self._text[self._at : end], self._text[end : end + 1]
                    is_whole = text[-1] in '}]"' or following in " \t\r\n,]"
                    return (text, value, None) if is_whole and not _HALF_CHARACTER.search(text) else None

    def _read_leniently(self) -> tuple[str, Any, Fault | None]:
        """As PARSE_JSON does, which takes more than the standard allows, and has the words for what it does not."""
        size = self._measure()
        text = self._text[self._at : self._at + size]
        try:
            stored = stored_form(text, last_key_wins=self._format.allow_duplicate)
            return text, self._decoder.decode(plain_json(stored or "null")), None
        except SqlError as error:
            message, _, end = legible(error.message).rpartition(", pos ")
            return text, None, Fault(message, Condition.INVALID_JSON_IN_FILE, at=max(int(end) - 1, 0))

    def _measure(self) -> int:
        """Up to the bracket that closes the value, or to a line that is indented no further than the value is."""
        while True:
            depth, is_nested = 0, self._text[self._at] in "[{"
            for token in _TOKEN.finditer(self._text, self._at):
                depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
                if is_nested and not depth:
                    return token.end() - self._at
                if token["indent"] is not None and len(token["indent"]) <= self._column:
                    return token.start() - self._at
            if not self._read_more():
                return len(self._text[self._at :].rstrip()) or 1

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs) and not self._format.allow_duplicate:
            raise ValueError("a key is repeated")
        return fields

    def _skip_gap(self) -> bool:
        """Go to the next value, and say whether there is one."""
        while True:
            gap = _GAP.match(self._text, self._at)
            assert gap
            self._pass(len(gap[0]))
            if self._at < len(self._text):
                return True
            if not self._read_more():
                return False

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
        # Doubling what is held keeps a long value from being parsed again for each piece of it.
        pieces = list(islice(self._pieces, (len(self._text) - self._at) // PIECE + 1))
        if pieces:
            self._text, self._at = "".join([self._text[self._at :], *pieces]), 0
        return bool(pieces)


def _without_nulls(value: Any) -> Any:
    """An array keeps its positions, so what was null in it is undefined."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [] if value == [None] else [_UNDEFINED if each is None else _without_nulls(each) for each in value]
    return value


def _fault(problem: str, index: int) -> Fault:
    return Fault(f"Error parsing JSON: {problem}", Condition.INVALID_JSON_IN_FILE, at=index)
