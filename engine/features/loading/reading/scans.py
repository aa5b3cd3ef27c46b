"""One pass over some files, after which DuckDB can scan their records, and it is known which cannot be read.

Large, regular CSV and all Parquet stay where they are. The rest is parsed here, and spooled to scratch as JSON lines.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.base.types import BIGINT, TEXT, TIMESTAMP_LTZ, TIMESTAMP_NTZ, SqlType
from snowpond.engine.compiler.conversions.variants.parsing import parse_json
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.values import from_text, to_text
from snowpond.engine.features.loading import compression
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading import batches
from snowpond.engine.features.loading.reading.batches import Batch, CsvBatch, JsonBatch, own
from snowpond.engine.features.loading.reading.csv_headers import checked_header
from snowpond.engine.features.loading.reading.csv_records import CsvReader, width_mismatch
from snowpond.engine.features.loading.reading.csv_survey import LONGEST_LINE, CsvSurvey
from snowpond.engine.features.loading.reading.field_names import FieldNames
from snowpond.engine.features.loading.reading.json_records import JsonReader
from snowpond.engine.features.loading.reading.parquet import parquet_batch, parquet_damage, parquet_shape
from snowpond.engine.features.loading.reading.parquet_schema import ParquetColumn
from snowpond.engine.features.loading.reading.records import Record
from snowpond.engine.features.loading.reading.text import compression_of, decoded
from snowpond.engine.features.loading.stages.files import Scratch, StagedFile
from snowpond.engine.features.loading.stages.paths import file_errors

SURVEYED_FROM_BYTES = 2**18
"""A smaller file is parsed sooner than DuckDB is told about it."""
_RECORDS_BETWEEN_CHECKS = 4096
_SPOOLED = """
    SELECT _file, _record, content IS NULL AS _broken, content
    FROM read_json($1, format = 'newline_delimited', compression = 'uncompressed', hive_partitioning = FALSE,
                   maximum_object_size = $2, columns = {_file: 'BIGINT', _record: 'BIGINT', content: $3})
"""
_IN_PLACE = """
    SELECT $file AS _file, row_number() OVER () AS _record, FALSE AS _broken, * FROM read_csv(
        $path, columns = $columns, delim = $delimiter, quote = $quote, escape = $quote, new_line = $ending,
        skip = $skip, null_padding = $ragged, parallel = $parallel, max_line_size = $longest,
        allow_quoted_nulls = FALSE, auto_detect = FALSE, header = FALSE,
        compression = 'none', hive_partitioning = FALSE)
"""


@dataclass
class FileTally:
    """What reading one file found."""

    records: int = 0
    broken: int = 0
    failure: SqlError | None = None
    """The file as a whole could not be read."""
    starts_with_array: bool = False
    wrong_width: Sequence[int] = ()
    """The numbers of records with too few or many fields, in a file that DuckDB's own CSV reader takes.

    Its batch does not mark them as broken, since numbering the records would make DuckDB read on one core.
    """
    batch: int = 0
    """The index of the batch that holds those records."""


class _Row(msgspec.Struct, rename={"file": batches.FILE, "record": batches.RECORD}):
    file: int
    record: int
    content: Any


class _KeptPath(str):
    """A path in scratch, which keeps the file there. As a parameter, it does so until the last row has been read."""

    scratch: Scratch


class FileScan:
    def __init__(
        self,
        context: Context,
        files: Sequence[StagedFile],
        format_: Format,
        width: int | None = None,
        *,
        matched: Sequence[str] | None = None,
        ignore_case: bool = False,
        to_first_fault: bool = False,
        damaged: Mapping[str, SqlError] | None = None,
    ) -> None:
        """A CSV record is broken unless it has `width` fields, if that is given, or as many as the parsed header.

        If only the fields with the `matched` names will be read, the others need not be readable or distinct.

        With `to_first_fault`, reading may stop there, since the statement is going to fail. The files that are known
        to be `damaged`, by name, are not read.
        """
        self._session = context.private_session()
        self.context, self.files, self.format, self._width = context, files, format_, width
        self._matched, self._ignore_case = matched, ignore_case
        self._to_first_fault = to_first_fault
        self.tallies = [FileTally() for _ in files]
        self.batches: list[Batch] = []
        self._scratch = Scratch(context.engine)
        self._spools: dict[tuple[str, ...], Path] = {}
        self._widest, self._longest = 0, 0
        self._parquet: defaultdict[tuple[ParquetColumn, ...], dict[int, StagedFile]] = defaultdict(dict)
        for index, file in enumerate(files):
            try:
                if damaged and file.name in damaged:
                    raise damaged[file.name]
                with file_errors(file.label):
                    self._add(index, file)
            except SqlError as error:
                if error.is_a(Condition.CANCELLED, Condition.DISK_FULL):
                    raise
                self.tallies[index] = FileTally(failure=error)
            if to_first_fault and (self.tallies[index].failure or self.tallies[index].broken):
                break
        self.batches += [parquet_batch(group, columns, format_) for columns, group in self._parquet.items()]
        if not self.batches and not self._spools:
            self._spool_for(())
        self.batches += [self._spooled(header, path) for header, path in self._spools.items()]

    def records(self, file: StagedFile) -> Iterator[Record]:
        """Read a text file again, to say where something is in it."""
        with file_errors(file.label):
            yield from self._read(file)[1]

    def find_damage(self) -> dict[str, SqlError]:
        """Parquet is not read ahead, so only a statement that fails gives cause to look at each file's values."""
        files = (file for group in self._parquet.values() for file in group.values())
        return {f.name: error for f in files if (error := parquet_damage(self._session, f, self.format))}

    def metadata(self) -> dict[str, BoundExpr]:
        """The METADATA$ columns, over any batch."""
        files, started = self.files, self._session.running.started
        return {
            "METADATA$FILENAME": self.by_file([file.location.key(file.name) for file in files], TEXT),
            "METADATA$FILE_ROW_NUMBER": BoundExpr(own(batches.RECORD), BIGINT),
            "METADATA$FILE_CONTENT_KEY": self.by_file([file.version.checksum for file in files], TEXT),
            "METADATA$FILE_LAST_MODIFIED": self.by_file(
                [f.version.seen_on.replace(tzinfo=None) for f in files], TIMESTAMP_NTZ
            ),
            "METADATA$START_SCAN_TIME": self.context.parameter(TIMESTAMP_LTZ, lambda session, binds: started),
        }

    def by_file(self, values: Iterable[object], type_: SqlType) -> BoundExpr:
        """Of `values`, which are in the order of the files, that of a record's file."""
        listed = msgspec.json.encode([to_text(value, type_) for value in values]).decode()
        texts = sql.call("from_json", self.context.parameter(TEXT, lambda session, binds: listed).tree, '["VARCHAR"]')
        return BoundExpr(from_text(sql.template("list_extract($1, $2 + 1)", texts, own(batches.FILE)), type_), type_)

    def _add(self, index: int, file: StagedFile) -> None:
        self._session.check_cancelled()
        if self.format.parse_header:
            self._fields_used(checked_header(file.path, self.format))
        if self.format.type == "PARQUET":
            columns, self.tallies[index].records = parquet_shape(self._session, file, self.format)
            for used in self._fields_used([column.name for column in columns]):
                columns[used].check_readable()
            self._parquet[columns][index] = file
        elif not (self.format.type == "CSV" and file.size >= SURVEYED_FROM_BYTES and self._add_in_place(index, file)):
            self._spool(index, file)

    def _fields_used(self, names: Sequence[str]) -> Iterable[int]:
        """Raises if a name is ambiguous. That is found here so that it fails one file, and not a whole load or pipe."""
        if self._matched is None:
            return range(len(names))
        fields = FieldNames(names)
        return [index for name in self._matched if (index := fields.index_of(name, self._ignore_case)) is not None]

    def _read(self, file: StagedFile) -> tuple[tuple[str, ...], Iterable[Record]]:
        if self.format.type == "JSON":
            return (), self._checked(JsonReader(file.path, self.format), None)
        reader = CsvReader(file.path, self.format)
        return reader.header, self._checked(reader, self._expected_width(reader.header))

    def _expected_width(self, header: Sequence[str] | None) -> int | None:
        return (len(header) if header else self._width) if self.format.error_on_column_count_mismatch else None

    def _checked(self, records: Iterable[Record], width: int | None) -> Iterator[Record]:
        for number, record in enumerate(records):
            if number % _RECORDS_BETWEEN_CHECKS == 0:
                self._session.check_cancelled()
            if width and len(record.value) != width and not record.fault:
                record = record._replace(fault=width_mismatch(record, width, self.format))
            yield record

    def _spool_for(self, header: tuple[str, ...]) -> Path:
        if header not in self._spools:
            self._spools[header] = self._scratch.new_path()
            self._spools[header].touch()
        return self._spools[header]

    def _spool(self, index: int, file: StagedFile) -> None:
        header, records = self._read(file)
        tally, encode, is_csv = self.tallies[index], msgspec.json.Encoder().encode, self.format.type == "CSV"
        with self._spool_for(header).open("ab") as spool:
            for tally.records, record in enumerate(records, 1):
                if record.fault:
                    tally.broken += 1
                elif is_csv and len(record.value) > self._widest:
                    self._widest = len(record.value)
                elif tally.records == 1 and not is_csv and isinstance(record.value, list):
                    tally.starts_with_array = True
                content = None if record.fault else record.value if is_csv else encode(record.value).decode()
                size = spool.write(encode(_Row(index, tally.records, content)) + b"\n")
                if size > self._longest:
                    self._longest = size
                if record.fault and self._to_first_fault:
                    break
        if not tally.records and self.format.record_delimiter == "\n" and _has_bare_returns(file, self.format):
            hint = "Its lines end in carriage returns: set RECORD_DELIMITER = '\\r'."
            self.context.notices.append(f"All of '{file.label}' was taken for its header. {hint}")

    def _spooled(self, header: tuple[str, ...], path: Path) -> Batch:
        is_csv = self.format.type == "CSV"
        query = sql.template(_SPOOLED, self._kept(path), self._longest + 2**16, "VARCHAR[]" if is_csv else "VARCHAR")
        if not is_csv:
            content = parse_json(self.context, BoundExpr(sql.column("content"), TEXT))
            parsed = "SELECT _file, _record, _broken, $1 AS content FROM $2"
            return JsonBatch(sql.template(parsed, content, sql.aliased(query, "spooled")), self.format, ())
        return CsvBatch(query, self.format, header, self._widest, lambda n: sql.call("list_extract", own("content"), n))

    def _add_in_place(self, index: int, file: StagedFile) -> bool:
        """Leave the file to DuckDB's reader, if that would split it as ours does, and say whether it would."""
        format_, packing = self.format, compression_of(file.path, self.format)
        if not CsvSurvey.suits(format_):
            return False
        header = CsvReader(file.path, format_).header if format_.parse_header else None
        survey, is_utf8 = CsvSurvey(format_, self._expected_width(header)), format_.codec == "utf-8"
        pieces = (
            compression.unpacked(file.path, packing)
            if is_utf8
            else (text.encode(errors="surrogatepass") for text in decoded(file.path, format_))
        )
        copy = None if is_utf8 and packing == compression.NONE else self._scratch.new_path()
        if not survey.agrees(self._copied(pieces, copy)):
            return False
        self.tallies[index] = FileTally(
            survey.records, len(survey.wrong_width), wrong_width=survey.wrong_width, batch=len(self.batches)
        )
        width = max(survey.widths)
        is_ragged = len(survey.widths) > 1
        query = sql.template(
            _IN_PLACE,
            file=index,
            path=self._kept(copy or file.path),
            columns=exp.Struct(
                expressions=[
                    exp.PropertyEQ(this=sql.name(f"f{n}"), expression=sql.literal("VARCHAR"))
                    for n in range(1, width + 1)
                ]
            ),
            delimiter=format_.field_delimiter,
            quote=format_.field_optionally_enclosed_by,
            ending="\\n" if survey.line_ending == b"\n" else "\\r\\n",
            skip=format_.skip_header or int(format_.parse_header),
            ragged=is_ragged,
            parallel=not survey.has_enclosed_lines,
            longest=LONGEST_LINE,
        )
        nulls = [marker for marker in format_.null_if if marker in survey.possible_nulls]
        self.batches.append(
            CsvBatch(query, format_, header or (), width, lambda n: batches.null_if(own(f"f{n}"), nulls))
        )
        return True

    def _copied(self, pieces: Iterable[bytes], copy: Path | None) -> Iterator[bytes]:
        with copy.open("wb") if copy else nullcontext() as file:
            for piece in pieces:
                self._session.check_cancelled()
                if file:
                    file.write(piece)
                yield piece

    def _kept(self, path: Path) -> sql.Tree:
        kept = _KeptPath(batches.exact_path(path))
        kept.scratch = self._scratch
        return self.context.parameter(TEXT, lambda session, binds: kept).tree


def _has_bare_returns(file: StagedFile, format_: Format) -> bool:
    return format_.type == "CSV" and "\r" in next(decoded(file.path, format_)).replace("\r\n", "").strip()
