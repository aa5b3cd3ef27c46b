"""PARSE_HEADER: refuses a first line that does not give each column a name of its own.

Matching by name leaves out what matches nothing, so such a file would otherwise load as rows of NULLs.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.csv_records import CsvReader
from snowpond.engine.features.loading.reading.hints import delimiter_hint, hint_for
from snowpond.engine.features.loading.reading.records import Fault, Record
from snowpond.engine.features.loading.reading.text import legible

_RECORDS_COMPARED = 10
_TITLE = "a title"
_BY_POSITION = "load by position with SKIP_HEADER in place of PARSE_HEADER"


def checked_header(path: Path, format_: Format) -> tuple[str, ...]:
    reader = CsvReader(path, format_)
    if (header := reader.header_record) is None:
        return ()
    has_controls = "\0" in header.text or "\r" in header.text.replace("\r\n", "")
    if fault := header.fault or (Fault("it holds control characters") if has_controls else None):
        raise _bad_header(fault.message, hint_for(format_, 1, header, fault), fault.condition)
    if not header.text:
        raise _bad_header(f"line {header.line} is blank", "Set SKIP_BLANK_LINES = TRUE.")
    following = [each for each in islice(reader, _RECORDS_COMPARED) if each.text and not each.fault]
    if preamble := _kind_of_preamble(header, following):
        problem = f"line {header.line} is {preamble}, and not the columns' names: '{legible(header.text[:60])}'"
        hint = f"Remove the lines above the names, or {_BY_POSITION}."
        if preamble == _TITLE and (other := delimiter_hint(format_, header.value)):
            raise _bad_header(f"line {header.line} has one field, and the rows below it have more", other)
        raise _bad_header(problem, hint)
    names = list(header.value)
    if "" in names:
        problem = f"column {names.index('') + 1} has an empty name"
        raise _bad_header(problem, f"Name the column or remove it, or {_BY_POSITION}.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise _bad_header(f"duplicate column name '{repeated[0]}'", f"Rename one of them, or {_BY_POSITION}.")
    return reader.header


def _kind_of_preamble(first: Record, following: Sequence[Record]) -> str | None:
    """A lone name above rows of several fields is a title. A spreadsheet pads one with empty fields."""
    if first.text.lstrip('"').lower().startswith("sep="):
        return "a spreadsheet's note of the delimiter"
    width, is_lone = len(first.value), not any(first.value[1:])
    [(usual, times)] = Counter(len(record.value) for record in following).most_common(1) or [(0, 0)]
    if times < 2:
        return None
    if first.text.startswith(("#", "//", "--")) and (width != usual or (is_lone and width > 1)):
        return "a comment"
    return _TITLE if is_lone and first.value[0] and usual > 1 else None


def _bad_header(problem: str, hint: str | None, condition: Condition = Condition.BAD_FILE_FORMAT) -> SqlError:
    return SqlError(f"Error with CSV header: {problem}", condition, hint=hint)
