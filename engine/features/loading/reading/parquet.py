"""Parquet files, which DuckDB reads itself."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from snowpond.engine.base import types
from snowpond.engine.base.conveniences import Convenience
from snowpond.engine.base.errors import SqlError, State, unsupported
from snowpond.engine.base.types import Kind, SqlType
from snowpond.engine.compiler.conversions.temporal import floor_divided
from snowpond.engine.compiler.ir.typed import Field
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.formats.options import Format
from snowpond.engine.features.loading.reading.batches import ParquetBatch, exact_path
from snowpond.engine.features.loading.stages.files import StagedFile
from snowpond.engine.runtime.session import Session

_TYPES: Mapping[str, SqlType] = {
    **dict.fromkeys(("TINYINT", "SMALLINT", "INTEGER", "UTINYINT", "USMALLINT", "UINTEGER"), types.number(10)),
    "BIGINT": SqlType(Kind.NUMBER, 19, narrow=True),
    "UBIGINT": types.number(20),
    **dict.fromkeys(("FLOAT", "DOUBLE"), types.FLOAT),
    **dict.fromkeys(("VARCHAR", "UUID", "INTERVAL", '"NULL"', "NULL"), types.TEXT),
    "BLOB": types.BINARY,
    "BOOLEAN": types.BOOLEAN,
    "DATE": types.DATE,
    **dict.fromkeys(("TIME", "TIME_NS", "TIME WITH TIME ZONE"), types.TIME),
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS"), types.TIMESTAMP_NTZ),
    **dict.fromkeys(("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ_NS"), types.TIMESTAMP_LTZ),
}
_DAMAGED = "Error parsing the Parquet file: it is not one, or is damaged"
_SCHEMA = """
    SELECT name, repetition_type, num_children, converted_type IS NULL AND starts_with(logical_type, 'Time'),
           type = 'BYTE_ARRAY' AND converted_type IS NULL AND logical_type IS NULL
    FROM parquet_schema($path)
"""


class ParquetColumn(NamedTuple):
    name: str
    type: SqlType
    """VARIANT for anything nested."""
    nullable: bool
    is_utc: bool = False
    """An instant that is read as the time in UTC, since logical types are off."""
    has_nanoseconds: bool = False


def parquet_shape(session: Session, file: StagedFile, format_: Format) -> tuple[tuple[ParquetColumn, ...], int]:
    """The file's columns, and the number of its rows."""
    path = exact_path(file.path)
    try:
        with session.cursor() as cursor:
            described = cursor.run(f"DESCRIBE {sql.render(_scan([path], format_))}")
            [(rows,)] = cursor.run("SELECT num_rows FROM parquet_file_metadata($path)", {"path": path})
            nodes = cursor.run(_SCHEMA, {"path": path})
    except SqlError as error:
        if error.state is State.CANCELLED:
            raise
        hint = "Set TYPE to the kind of file that it is, or choose the files with PATTERN."
        raise SqlError(_DAMAGED, State.BAD_FILE_FORMAT, hint=hint) from None
    columns: list[ParquetColumn] = []
    unvisited, is_logical = 0, format_.use_logical_type or format_.use_vectorized_scanner
    # Depth first. DESCRIBE would rename names that differ only in case.
    for name, repetition, children, is_only_logically_time, is_binary in nodes[1:]:
        if is_only_logically_time and not is_logical:
            session.allow(Convenience.LOGICAL_TIME, name=name)
        if unvisited and is_binary and not _reads_binary_as_text(format_):
            raise unsupported(f"Binary data within the nested Parquet column {columns[-1].name}")
        if unvisited:
            unvisited -= 1
        else:
            stored_as = described[len(columns)][1]
            is_utc = _type_of(stored_as).kind is Kind.TIMESTAMP_LTZ and not is_logical
            type_ = types.TIMESTAMP_NTZ if is_utc else _type_of(stored_as)
            columns.append(ParquetColumn(name, type_, repetition != "REQUIRED", is_utc, stored_as.endswith("_NS")))
        unvisited += children or 0
    return tuple(columns), rows


def parquet_damage(session: Session, file: StagedFile, format_: Format) -> SqlError | None:
    """What is wrong with the file's values. It takes reading them all."""
    everything = sql.aliased(_scan([exact_path(file.path)], format_), "stored")
    try:
        with session.cursor() as cursor:
            cursor.run(sql.template("SELECT max(hash(stored)) FROM $1", everything))
    except SqlError as error:
        if error.state in (State.CANCELLED, State.OUT_OF_MEMORY):
            raise
        if "not valid UTF8" in error.message:
            hint = "Set BINARY_AS_TEXT = FALSE."
            if format_.replace_invalid_characters:  # DuckDB would put "?" where Snowflake puts U+FFFD
                raise unsupported(f"Replacing the invalid characters of Parquet file '{file.name}'", hint) from None
            return SqlError("Invalid UTF8 detected in a string", State.INVALID_ENCODING, hint=hint, code=100069)
        return SqlError(_DAMAGED, State.BAD_FILE_FORMAT)
    return None


def parquet_batch(files: Mapping[int, StagedFile], columns: Sequence[ParquetColumn], format_: Format) -> ParquetBatch:
    """`files`, by their places in the scan, all have these columns."""
    fields = [Field(column.name, column.type, f"f{index}") for index, column in enumerate(columns, 1)]
    values = [sql.alias(_value(column, f.read().tree), f.slot) for column, f in zip(columns, fields, strict=True)]
    scan = _scan([exact_path(file.path) for file in files.values()], format_).args["from_"].this
    renamed = sql.aliased(scan, "stored")
    renamed.args["alias"].set("columns", [sql.name(field.slot) for field in fields])
    query = sql.template(
        "SELECT list_extract($1, CAST(file_index AS BIGINT) + 1) AS _file, file_row_number + 1 AS _record, "
        "FALSE AS _broken, $2 FROM $3",
        sql.call("list_value", *files),
        values,
        renamed,
    )
    return ParquetBatch(query, format_, [field.name for field in fields], fields)


def _value(column: ParquetColumn, stored: sql.Tree) -> sql.Tree:
    if column.type.kind is Kind.VARIANT:
        return sql.cast(sql.call("to_json", stored), types.TEXT)
    if column.has_nanoseconds:
        stored = _cut_to_microseconds(stored, column)
    if column.is_utc:
        return sql.call("timezone", "UTC", sql.cast(stored, types.TIMESTAMP_LTZ))
    return sql.cast(stored, column.type)


def _cut_to_microseconds(stored: sql.Tree, column: ParquetColumn) -> sql.Tree:
    """DuckDB's cast would round, which can change the day."""
    if column.type.kind is Kind.TIME:
        return sql.template("left(CAST($1 AS VARCHAR), 15)", stored)
    is_instant = column.is_utc or column.type.kind is Kind.TIMESTAMP_LTZ
    microseconds = floor_divided(sql.call("epoch_ns", stored), 1000)
    return sql.call("make_timestamptz" if is_instant else "make_timestamp", microseconds)


def _reads_binary_as_text(format_: Format) -> bool:
    return format_.binary_as_text and not format_.use_vectorized_scanner


def _scan(paths: Sequence[str], format_: Format) -> sql.Tree:
    query = "SELECT * FROM read_parquet($1, binary_as_string = $2, hive_partitioning = FALSE)"
    return sql.template(query, sql.call("list_value", *paths), _reads_binary_as_text(format_))


def _type_of(described: str) -> SqlType:
    if described.startswith("DECIMAL(") and described.endswith(")"):
        precision, scale = described.removeprefix("DECIMAL(").removesuffix(")").split(",")
        return types.number(int(precision), int(scale))
    return _TYPES.get(described, types.VARIANT)
