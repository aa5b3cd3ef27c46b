"""Rows as CSV, JSON or Parquet. DuckDB spells the values, and a writer puts them in a file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.base.types import JSON_KINDS, TEXT, Kind
from snowpond.engine.compiler.conversions.datetimes.writing import write
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.conversions.text import encoded
from snowpond.engine.compiler.conversions.variants.unpacking import json_text
from snowpond.engine.compiler.ir.bound import BoundExpr, Field, literal
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.features.loading import compression
from snowpond.engine.features.loading.formats.options import AUTO, Format
from snowpond.engine.features.loading.stages.files import Scratch

if TYPE_CHECKING:
    from pyarrow import RecordBatch

_NEEDS_ENCLOSURE = (
    "Cannot unload an empty string unless the file format sets FIELD_OPTIONALLY_ENCLOSED_BY, "
    "or EMPTY_FIELD_AS_NULL = FALSE"
)


@dataclass
class Writer(ABC):
    format: Format
    names: Sequence[str]
    has_header: bool
    input_bytes: int = 0
    """Written so far, before compression."""

    @property
    @abstractmethod
    def extension(self) -> str: ...

    @abstractmethod
    def columns(self, context: Context, values: Sequence[BoundExpr]) -> list[sql.Tree]:
        """What `write` needs of each row."""

    @abstractmethod
    def write(self, batches: Iterator[RecordBatch], path: Path, scratch: Scratch) -> None: ...


class _TextWriter(Writer):
    @property
    def extension(self) -> str:
        if own := self.format.file_extension:
            return "." + own.lstrip(".")
        return f".{self.format.type.lower()}{compression.EXTENSIONS[self._compression]}"

    @property
    def _compression(self) -> str:
        return "GZIP" if self.format.compression == AUTO else self.format.compression

    def write(self, batches: Iterator[RecordBatch], path: Path, scratch: Scratch) -> None:
        plain, ending = scratch.new_path(), self.format.record_delimiter
        with plain.open("wb") as file:
            for lines in chain([self._header()], (batch.column(0).to_pylist() for batch in batches)):
                self.input_bytes += file.write(ending.join([*lines, ""]).encode())
        compression.pack(plain, path, self._compression)
        plain.unlink()

    def _header(self) -> list[str]:
        return []


class _CsvWriter(_TextWriter):
    def columns(self, context: Context, values: Sequence[BoundExpr]) -> list[sql.Tree]:
        null = self.format.null_if[0] if self.format.null_if else ""
        fields = [sql.call("coalesce", self._field(context, value), null) for value in values]
        return [sql.call("concat_ws", self.format.field_delimiter, *fields)]

    def _field(self, context: Context, value: BoundExpr) -> sql.Tree:
        format_, pattern = self.format, self.format.pattern_for(value.kind)
        if value.kind is Kind.FLOAT:
            text = sql.template("regexp_replace(CAST($1 AS VARCHAR), '[.]0$', '')", value.tree)
        elif value.kind in JSON_KINDS:
            text = json_text(value.tree)
        elif pattern:
            text = (
                encoded(value.tree, pattern) if value.kind is Kind.BINARY else write(context, value, literal(pattern))
            )
        else:
            text = cast(context, value, TEXT).tree
        quote = format_.field_optionally_enclosed_by if value.kind in (*JSON_KINDS, Kind.TEXT) else ""
        for old, new in self._escapes(quote):
            text = sql.call("replace", text, old, new)
        if quote:
            return sql.template("$1 || $2 || $1", quote, text)
        if value.kind is Kind.TEXT and format_.empty_field_as_null:
            failure = sql.fail(Condition.BAD_FILE_FORMAT, _NEEDS_ENCLOSURE)
            return sql.template("CASE WHEN $1 = '' THEN $2 ELSE $3 END", value.tree, failure, text)
        return text

    def _escapes(self, quote: str) -> list[tuple[str, str]]:
        """What to replace in a field that is enclosed by `quote`, or is not enclosed. The escape itself comes first."""
        format_ = self.format
        escape = format_.escape or quote or format_.escape_unenclosed_field
        specials = (escape, quote) if quote else (escape, format_.field_delimiter, format_.record_delimiter)
        return [(special, escape + special) for special in dict.fromkeys(specials) if special and escape]

    def _header(self) -> list[str]:
        quote, names = self.format.field_optionally_enclosed_by, list(self.names)
        for old, new in self._escapes(quote):
            names = [name.replace(old, new) for name in names]
        return [self.format.field_delimiter.join(quote + name + quote for name in names)] * self.has_header


class _JsonWriter(_TextWriter):
    def columns(self, context: Context, values: Sequence[BoundExpr]) -> list[sql.Tree]:
        if [value.kind in JSON_KINDS for value in values] != [True]:
            raise invalid("Unloading to JSON needs exactly one column, of type VARIANT, OBJECT or ARRAY")
        return [sql.call("coalesce", json_text(values[0].tree), "null")]


class _ParquetWriter(Writer):
    @property
    def extension(self) -> str:
        return ".snappy.parquet" if self._is_snappy else ".parquet"

    @property
    def _is_snappy(self) -> bool:
        return self.format.snappy_compression and self.format.compression != compression.NONE

    def columns(self, context: Context, values: Sequence[BoundExpr]) -> list[sql.Tree]:
        if self.format.compression not in (AUTO, "SNAPPY", compression.NONE):
            raise unsupported(f"Unloading to Parquet with COMPRESSION = {self.format.compression}")
        if any(value.kind in (Kind.TIMESTAMP_LTZ, Kind.TIMESTAMP_TZ) for value in values):
            raise invalid("TIMESTAMP_TZ and TIMESTAMP_LTZ types are not supported for unloading to Parquet")
        return list(map(self._column, values))

    def _column(self, value: BoundExpr) -> sql.Tree:
        """An ARRAY is a LIST of JSON texts. Any other VARIANT is one text."""
        if value.type.nanos:
            return _in_nanoseconds(value)
        if value.kind is Kind.ARRAY:
            return sql.template("CAST(json_extract($1, '$[*]') AS VARCHAR[])", json_text(value.tree))
        return json_text(value.tree) if value.kind in JSON_KINDS else value.exact()

    def write(self, batches: Iterator[RecordBatch], path: Path, scratch: Scratch) -> None:
        from pyarrow import time64
        from pyarrow.parquet import ParquetWriter

        names = list(self.names) if self.has_header else [f"_COL_{index}" for index in range(len(self.names))]
        named = (_with_json_elements(batch).rename_columns(names) for batch in batches)
        first = next(named)
        codec = "snappy" if self._is_snappy else "none"
        # Only an adjusted time is marked as one for readers that know no logical types.
        # But DuckDB reads it only to the microsecond.
        adjusted = time64("ns") not in first.schema.types
        with ParquetWriter(path, first.schema, compression=codec, write_time_adjusted_to_utc=adjusted) as file:
            for batch in chain([first], named):
                self.input_bytes += batch.nbytes
                file.write_batch(batch)


def _in_nanoseconds(value: BoundExpr) -> sql.Tree:
    """Parquet counts them in 64 bits."""
    micros = nanoseconds.micros_of(value.tree, value.type)
    text = nanoseconds.written(sql.cast(micros, TEXT), value.tree, value.type)
    if value.kind is Kind.TIME:
        return sql.template("CAST($1 AS TIME_NS)", text)
    message = (
        "Unloading a column with nanoseconds to Parquet is not supported by snowpond outside the years 1678 to 2261"
    )
    return sql.template(
        "CASE WHEN year($1) NOT BETWEEN 1678 AND 2261 THEN $2 ELSE make_timestamp_ns(epoch_us($1) * 1000 + $3) END",
        micros,
        sql.fail(Condition.UNSUPPORTED, f"{message}: cast it to TIMESTAMP_NTZ(6)"),
        nanoseconds.nanos_of(value.tree, value.type),
    )


def _with_json_elements(batch: RecordBatch) -> RecordBatch:
    """Marked as JSON, the elements of a list load back as what they were."""
    import pyarrow

    of_json = pyarrow.list_(pyarrow.json_())
    return batch.cast(
        pyarrow.schema(f.with_type(of_json) if pyarrow.types.is_list(f.type) else f for f in batch.schema)
    )


def writer_for(format_: Format, fields: Sequence[Field], *, header: bool) -> Writer:
    kinds: dict[str, type[Writer]] = {"CSV": _CsvWriter, "JSON": _JsonWriter, "PARQUET": _ParquetWriter}
    return kinds[format_.type](format_, [field.name for field in fields], header)
