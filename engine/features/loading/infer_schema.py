"""INFER_SCHEMA: the columns that some files have, and the types that hold their values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

import msgspec
from sqlglot import exp

from snowpond.engine.base import types
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import ARRAY, BIGINT, BOOLEAN, FLOAT, MAX_PRECISION, NULL, TEXT, VARIANT, Kind, SqlType
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.table_functions import TableCall, table_function
from snowpond.engine.compiler.conversions.datetimes.parsing import parse
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.bound import BoundRelation
from snowpond.engine.features.loading.formats.named import format_of
from snowpond.engine.features.loading.formats.options import AUTO, Format
from snowpond.engine.features.loading.reading.csv_headers import checked_header
from snowpond.engine.features.loading.reading.csv_records import CsvReader, width_mismatch
from snowpond.engine.features.loading.reading.field_names import ambiguous
from snowpond.engine.features.loading.reading.hints import delimiter_hint
from snowpond.engine.features.loading.reading.json_records import JsonReader
from snowpond.engine.features.loading.reading.parquet import parquet_shape
from snowpond.engine.features.loading.reading.problems import Problem, problem_at
from snowpond.engine.features.loading.stages.files import StagedFile, find_files, list_files, not_found
from snowpond.engine.features.loading.stages.locations import Reference
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Row, result_columns
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, is_bare

_COLUMNS = result_columns(
    "COLUMN_NAME, TYPE, NULLABLE, EXPRESSION, FILENAMES, ORDER_ID", {"NULLABLE": BOOLEAN, "ORDER_ID": BIGINT}
)
_ARGUMENTS = {
    **dict.fromkeys(("LOCATION", "FILE_FORMAT", "FILES"), TEXT),
    "IGNORE_CASE": BOOLEAN,
    **dict.fromkeys(("MAX_FILE_COUNT", "MAX_RECORDS_PER_FILE"), BIGINT),
    "KIND": TEXT,
}
_NUMBER = re.compile(r"[-+]?(?=\.?\d)0*(?P<whole>\d*)(?:\.(?P<fraction>\d*))?(?P<exponent>[eE][-+]?\d+)?", re.ASCII)
_TYPE_NAMES = {Kind.TEXT: "TEXT", Kind.FLOAT: "REAL"}


class _Sample(NamedTuple):
    name: str
    type: SqlType
    nullable: bool = True


@dataclass
class InferredColumn:
    name: str
    position: int
    found: SqlType = NULL
    nullable: bool = False
    files: dict[str, None] = field(default_factory=dict)

    @property
    def ident(self) -> Ident:
        return exact_ident(self.name)

    @property
    def type(self) -> SqlType:
        return TEXT if self.found is NULL else self.found

    @property
    def type_name(self) -> str:
        type_ = self.type
        if type_.kind is Kind.NUMBER:
            return f"NUMBER({type_.precision}, {type_.scale})"
        return _TYPE_NAMES.get(type_.kind, type_.kind.value)


def exact_ident(name: str) -> Ident:
    """A column is named as its field is, with quotes only where that takes them."""
    return Ident(name, quoted=not is_bare(name))


def infer_columns(
    session: Session,
    files: Sequence[StagedFile],
    format_: Format,
    *,
    ignore_case: bool,
    most_records: int | None = None,
    skip_bad: bool = False,
) -> dict[str, InferredColumn]:
    """By name, in the order in which they first appear."""
    columns: dict[str, InferredColumn] = {}
    for file in files:
        in_file: dict[str, tuple[int, str]] = {}
        for position, sample in _samples(session, file, format_, most_records, skip_bad):
            name = sample.name.upper() if ignore_case else sample.name
            first_position, first_name = in_file.setdefault(name, (position, sample.name))
            if position != first_position and format_.type != "JSON":
                raise Problem.of_file(file, ambiguous(first_name, sample.name)).error()
            column = columns.get(name) or columns.setdefault(name, InferredColumn(name, position))
            column.found, column.nullable = _common(column.found, sample.type), column.nullable or sample.nullable
            column.files[file.location.key(file.name)] = None
    return columns


def _samples(
    session: Session, file: StagedFile, format_: Format, most_records: int | None, skip_bad: bool
) -> Iterator[tuple[int, _Sample]]:
    """The position, name and type of each field of each record, without repeats."""
    seen: set[tuple[int, _Sample]] = set()
    try:
        if format_.type == "PARQUET":
            for index, column in enumerate(parquet_shape(session, file, format_)[0]):
                column.check_readable()
                is_integer = column.type.kind is Kind.NUMBER and not column.type.scale
                yield index, _Sample(column.name, types.number() if is_integer else column.type, column.nullable)
            return
        with file_errors(file.label):
            reader = CsvReader(file.path, format_) if format_.type == "CSV" else JsonReader(file.path, format_)
            header = checked_header(file.path, format_) if format_.parse_header else ()
            yield from enumerate(_Sample(name, NULL) for name in header)
            if hint := delimiter_hint(format_, header):
                session.notice(f"'{file.label}' has a single column. {hint}")
            for row, record in enumerate(islice(reader, most_records), 1):
                session.check_cancelled()
                is_wider = header and len(record.value) > len(header) and format_.error_on_column_count_mismatch
                fault = record.fault or (width_mismatch(record, len(header), format_) if is_wider else None)
                if fault and not skip_bad:
                    problem = problem_at(format_, file, row, record, fault)
                    break
                samples = (
                    set() if record.fault else set(enumerate(_record_samples(record.value, format_, header))) - seen
                )
                seen |= samples
                yield from sorted(samples, key=lambda pair: pair[0])
            else:
                return
    except SqlError as error:
        problem = Problem.of_file(file, error)
    raise problem.error()


def _record_samples(value: Any, format_: Format, header: Sequence[str]) -> Iterator[_Sample]:
    if format_.type == "CSV":
        names = header or (f"c{position}" for position in range(1, len(value) + 1))
        return (_Sample(name, _type_of_text(text)) for name, text in zip(names, value, strict=False))
    fields = value if isinstance(value, dict) else {}
    return (_Sample(name, _type_of_json(each)) for name, each in fields.items())


def _type_of_text(text: str | None) -> SqlType:
    if not text:
        return NULL
    if text.lower() in ("true", "false"):
        return BOOLEAN
    return _type_of_number(text) or _type_of_string(text)


def _type_of_json(value: Any) -> SqlType:
    match value:
        case None:
            return NULL
        case bool():
            return BOOLEAN
        case str():
            return _type_of_string(value)
        case int() | msgspec.Raw():
            return _type_of_number(msgspec.json.encode(value).decode()) or FLOAT
    return ARRAY if isinstance(value, list) else types.OBJECT


def _type_of_number(text: str) -> SqlType | None:
    if not (number := _NUMBER.fullmatch(text)):
        return None
    whole, scale = len(number["whole"]) or 1, len(number["fraction"] or "")
    return FLOAT if number["exponent"] or whole + scale > MAX_PRECISION else types.number(whole + scale, scale)


def _type_of_string(text: str) -> SqlType:
    if not text[:1].isdigit() or _NUMBER.fullmatch(text):
        return TEXT
    candidates = (types.TIME, types.TIMESTAMP_NTZ) if ":" in text else (types.DATE,)
    return next((each for each in candidates if parse(text, each.kind, AUTO, 1970, "UTC") is not None), TEXT)


def _common(one: SqlType, other: SqlType) -> SqlType:
    kinds = {one.kind, other.kind}
    if one == other or Kind.NULL in kinds:
        return other if one.kind is Kind.NULL else one
    if kinds == {Kind.NUMBER}:
        whole, scale = max(each.precision - each.scale for each in (one, other)), max(one.scale, other.scale)
        return types.number(whole + scale, scale)
    if kinds == {Kind.DATE, Kind.TIMESTAMP_NTZ}:
        return types.TIMESTAMP_NTZ
    return FLOAT if kinds == types.NUMERIC_KINDS else VARIANT if kinds & types.JSON_KINDS else TEXT


@table_function("INFER_SCHEMA")
def lower_infer_schema(call: TableCall) -> BoundRelation:
    context, nodes = call.context, call.nodes(*_ARGUMENTS, required=2)

    def value(key: str, node: exp.Expr) -> Any:
        return context.constant(cast(context, bind(node, call.scope), _ARGUMENTS[key]), "INFER_SCHEMA")

    listed = nodes.pop("FILES", None)
    names = listed and [
        value("FILES", each) for each in (listed.expressions if isinstance(listed, exp.Tuple) else [listed])
    ]
    given = {key: value(key, node) for key, node in nodes.items()}
    if str(given.get("KIND", "STANDARD")).upper() != "STANDARD":
        raise unsupported(f"INFER_SCHEMA with KIND => '{given['KIND']}'")
    context.reusable = False
    location = Reference.parse(given["LOCATION"] or "").locate(context.private_session(), context.lookup)
    format_, ignore_case = format_of(context.lookup, given["FILE_FORMAT"] or ""), bool(given.get("IGNORE_CASE"))
    most_files, most_records = (_positive(given, key) for key in ("MAX_FILE_COUNT", "MAX_RECORDS_PER_FILE"))

    def rows(session: Session, binds: Binds) -> Iterator[Row]:
        files, missing = (
            find_files(location, (location.below(n).prefix for n in names)) if names else (list_files(location), [])
        )
        if missing:
            raise not_found(location, missing[0])
        columns = infer_columns(
            session, files[:most_files], format_, ignore_case=ignore_case, most_records=most_records
        )
        for order, each in enumerate(columns.values()):
            field_ = f"GET_IGNORE_CASE ($1, {each.name})" if ignore_case else f"$1:{each.name}"
            expression = f"{f'${each.position + 1}' if format_.type == 'CSV' else field_}::{each.type_name}"
            yield each.name, each.type_name, each.nullable, expression, ", ".join(each.files), order

    return context.computed_rows(_COLUMNS, rows)


def _positive(given: dict[str, Any], key: str) -> int | None:
    count: int | None = given.get(key)
    if count is not None and count < 1:
        raise invalid(f"{key} must be at least 1", Condition.INVALID_ARGUMENT)
    return count
