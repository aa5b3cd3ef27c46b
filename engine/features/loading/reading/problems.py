"""A bad record as users are told of it: what is wrong, where, and which option would set it right."""

import re
from collections.abc import Iterable, Iterator

from snowpond.engine.base.data import dataclass
from snowpond.engine.base.errors import SqlError, State
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.csv_records import start_of
from snowpond.engine.features.loading.reading.records import Fault, Record, size_of
from snowpond.engine.features.loading.reading.scans import Scan
from snowpond.engine.features.loading.reading.text import legible
from snowpond.engine.features.loading.stages.files import StagedFile

_DELIMITERS = {",": "','", ";": "';'", "\t": r"'\t'", "|": "'|'"}
_NULL_WORDS = frozenset({"null", "na", "n/a", "nan", "none", "nil", "-", "#n/a"})
_LONGEST_PREAMBLE = 5
_CONVERSION_STATES = (State.INVALID_TEXT, State.INVALID_DATETIME, State.OUT_OF_RANGE)


@dataclass(frozen=True)
class Problem:
    file: StagedFile
    fault: Fault
    hint: str | None = None
    row: int | None = None
    """The record's number in the file."""
    record: Record | None = None
    """A Parquet row has none, and nor has a file that could not be read at all."""
    index: int = 0
    """In the record's text."""
    column: str | None = None

    @classmethod
    def of_file(cls, file: StagedFile, error: SqlError) -> "Problem":
        return cls(file, Fault(error.message, error.code, error.state), error.hint)

    @property
    def line(self) -> int | None:
        return self.record and self.record.line + self.record.text.count("\n", 0, self.index)

    @property
    def character(self) -> int | None:
        return self.record and self.index - self.record.text.rfind("\n", 0, self.index)

    @property
    def byte_offset(self) -> int | None:
        return self.record and self.record.offset + size_of(self.record.text[: self.index])

    def error(self) -> SqlError:
        lines = [self.fault.message, f"File '{self.file.label}'"]
        if self.record:
            lines[-1] += f", line {self.line}, character {self.character}"
        if self.row:
            lines.append(f"Row {self.row}" + (f", column {self.column}" if self.column else ""))
        return SqlError("\n  ".join(lines), self.fault.state, hint=self.hint, code=self.fault.code)


def located(scan: Scan, file: StagedFile, faults: Iterable[tuple[int, Fault | None]]) -> Iterator[Problem]:
    """The problems of these records, by rising number. A record that is broken knows its own fault."""
    records = enumerate(() if scan.format.type == "PARQUET" else scan.records(file), 1)
    for row, given in faults:
        record = next((record for number, record in records if number == row), None)
        fault = (record and record.fault) or given or Fault("The file changed while it was being read")
        yield problem_at(scan.format, file, row, record, fault)


def first_problem(scan: Scan) -> Problem | None:
    """The first file or record that could not be read."""
    for file, tally in zip(scan.files, scan.tallies, strict=True):
        if tally.failure:
            return Problem.of_file(file, tally.failure)
        for row, record in enumerate(scan.records(file) if tally.broken else (), 1):
            if record.fault:
                return problem_at(scan.format, file, row, record, record.fault)
    return None


def problem_at(format_: Format, file: StagedFile, row: int, record: Record | None, fault: Fault) -> Problem:
    index = fault.at
    if index is None:
        index = start_of(record, fault.field, format_) if record and fault.field and format_.type == "CSV" else 0
    return Problem(file, fault, _hint(format_, row, record, fault), row, record, index)


def _hint(format_: Format, row: int, record: Record | None, fault: Fault) -> str | None:
    if fault.state is State.TOO_LONG and not (row == 1 and format_.type == "CSV" and not format_.skip_header):
        return "Widen the column, or set TRUNCATECOLUMNS = TRUE."
    if record is None:
        return None
    if record.text.startswith("PK\3\4"):
        return "The file is a ZIP archive or a workbook: unpack it, or save it as CSV."
    if "\0" in record.text or record.text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        return "The file seems to be in UTF-16: " + (
            "set ENCODING = 'UTF16'." if format_.type == "CSV" else "save it as UTF-8."
        )
    if fault.state is State.INVALID_ENCODING:
        return "Set ENCODING to the file's, such as 'WINDOWS1252', or REPLACE_INVALID_CHARACTERS = TRUE."
    hint = _csv_hint(format_, row, record, fault) if format_.type == "CSV" else None
    if hint is None and fault.state is State.INVALID_DATETIME:
        return f"Set {fault.message.split()[0].upper()}_FORMAT to the file's spelling, such as 'DD.MM.YYYY'."
    return "Set ALLOW_DUPLICATE = TRUE to keep the last." if "duplicate object" in fault.message else hint


def _csv_hint(format_: Format, row: int, record: Record, fault: Fault) -> str | None:
    text, fields = legible(record.text), record.value
    value = (fields[fault.field] if fault.field is not None and fault.field < len(fields) else None) or ""
    is_layout, escape = fault.state is State.BAD_FILE_FORMAT, format_.escape_unenclosed_field
    other = max(_DELIMITERS, key=text.count)
    is_near_top = row <= _LONGEST_PREAMBLE and not format_.parse_header
    clues = {
        "Set SKIP_BLANK_LINES = TRUE.": not text,
        r"Set RECORD_DELIMITER = '\r'.": "\r" in text.replace("\r\n", ""),
        "The file seems to be JSON: set FILE_FORMAT = (TYPE = JSON).": re.match(r'\[?\s*\{\s*("|$)|\[$', text),
        "The file names its delimiter on its first line: set FIELD_DELIMITER and SKIP_HEADER.": text[:4] == "sep=",
        f"Set FIELD_DELIMITER = {_DELIMITERS[other]}.": (
            is_layout and other != format_.field_delimiter and other in text
        ),
        "Set FIELD_OPTIONALLY_ENCLOSED_BY = '\"'.": (
            not format_.field_optionally_enclosed_by and '"' in (text if is_layout else value)
        ),
        "Set TRIM_SPACE = TRUE.": not format_.trim_space
        and (re.search(r'[,;|] +"|" +([,;|]|$)', text) if is_layout else value != value.strip()),
        r"Set ESCAPE = '\\'.": is_layout and not format_.escape and '\\"' in text,
        "Set ESCAPE_UNENCLOSED_FIELD = NONE.": (
            is_layout and escape and re.search(f"{re.escape(escape)}[\r\n{re.escape(format_.field_delimiter)}]", text)
        ),
        f"Set NULL_IF = ('{value}').": fault.state in _CONVERSION_STATES and value.lower() in _NULL_WORDS,
        f"If line {record.line} is a header or a title, set SKIP_HEADER to the number of lines before the data.": (
            is_near_top and (len(fields) == 1 if is_layout else not any(map(str.isdigit, text)))
        ),
        "For a decimal comma or other such marks, load from a query that uses REPLACE or TO_NUMBER with a format.": (
            fault.state is State.INVALID_TEXT and re.search(r"\d[, '\xa0]\d|[$€£%]", value)
        ),
        "To load rows of any width, set ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE.": fault.code == 100080,
    }
    return next((hint for hint, applies in clues.items() if applies), None)
