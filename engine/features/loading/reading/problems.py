"""A bad record as users are told of it: what is wrong, where, and which option would set it right."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from snowpond.engine.base.errors import SqlError
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.csv_records import start_of
from snowpond.engine.features.loading.reading.hints import hint_for
from snowpond.engine.features.loading.reading.records import Fault, Record, size_of
from snowpond.engine.features.loading.reading.scans import FileScan
from snowpond.engine.features.loading.stages.files import StagedFile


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
        return cls(file, Fault(error.message, error.condition), error.hint)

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
        return SqlError("\n  ".join(lines), self.fault.condition, hint=self.hint)


def located(scan: FileScan, file: StagedFile, faults: Iterable[tuple[int, Fault | None]]) -> Iterator[Problem]:
    """The problems of these records, by rising number. A record that is broken knows its own fault."""
    records = enumerate(() if scan.format.type == "PARQUET" else scan.records(file), 1)
    for row, given in faults:
        record = next((record for number, record in records if number == row), None)
        fault = (record and record.fault) or given or Fault("The file changed while it was being read")
        yield problem_at(scan.format, file, row, record, fault)


def first_problem(scan: FileScan) -> Problem | None:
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
    return Problem(file, fault, hint_for(format_, row, record, fault), row, record, index)
