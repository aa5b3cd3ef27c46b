"""From a file's fields to a table's columns: which goes where, how it is converted, and what can go wrong."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import partial

from sqlglot import exp

from snowpond.engine.binder.context import Context
from snowpond.engine.binder.expressions import bind
from snowpond.engine.binder.scope import Entry, Scope, Source
from snowpond.engine.binder.typed import Typed, literal
from snowpond.engine.catalog.objects import Column
from snowpond.engine.conversions.datetimes.reading import read
from snowpond.engine.conversions.rules import cast
from snowpond.engine.conversions.text import decoded
from snowpond.engine.conversions.variants.parsing import parse_json
from snowpond.engine.dml.insert import check_count
from snowpond.engine.dml.writing import columns_named
from snowpond.engine.duck import sql
from snowpond.engine.errors import State, invalid
from snowpond.engine.loading.copying.jobs import Job
from snowpond.engine.loading.reading.batches import ALIAS, Batch
from snowpond.engine.loading.reading.records import Fault
from snowpond.engine.loading.reading.scans import Scan
from snowpond.engine.syntax.names import Ident
from snowpond.engine.types import JSON_KINDS, NUMERIC_KINDS, TEMPORAL_KINDS, TEXT, VARIANT, Kind, SqlType

_CODES = {"Date": 100040, "Time": 100108, "Timestamp": 100035, "Boolean value": 100037, "Numeric value": 100038}


class Check(IntEnum):
    """What is tried for each column, in this order."""

    EXPRESSION = 0
    CONVERSION = 1
    NOT_NULL = 2


@dataclass(frozen=True)
class Assignment:
    """The value that one column takes from each record of a batch."""

    job: Job
    context: Context
    column: Column
    value: Typed
    field: int | None
    """The CSV field that the value is made from, counted from 0."""

    def converted(self, *, trying: bool = False) -> Typed:
        """Integers stay wide here, so that the write can make room for one that needs it."""
        context, value, type_ = self.context, self.value, self.column.type
        target = type_ if value.type.narrow or not type_.narrow else replace(type_, narrow=False)
        pattern = self.job.format.pattern_for(target.kind)
        if value.kind is Kind.TEXT and target.kind in JSON_KINDS:
            value = Typed(parse_json(context, value, trying=trying), VARIANT)
        elif pattern and value.kind in (Kind.TEXT, Kind.VARIANT):
            text = cast(context, value, TEXT)
            value = Typed(
                read(context, text, target.kind, literal(pattern), trying=trying)
                if target.kind in TEMPORAL_KINDS
                else decoded(text.tree, pattern, trying),
                SqlType(target.kind, 9 if target.kind in TEMPORAL_KINDS - {Kind.DATE} else 0),
            )
        elif target.kind is Kind.TEXT and target.length and self.job.options.truncates:
            return Typed(sql.call("left", cast(context, value, TEXT).tree, target.length), target)
        return cast(context, value, target, trying=trying)

    def failures(self) -> Iterator[tuple[Check, sql.Tree]]:
        """Conditions that cannot fail themselves, given that those before them are false."""
        value = self.value.tree
        if self.job.transform and not isinstance(value, exp.Column):
            catchable = _catchable(value)
            if sql.is_volatile(catchable) or catchable.find(exp.Select, exp.Window):
                return  # DuckDB cannot try it, so an error in it ends the statement
            yield Check.EXPRESSION, sql.template("TRY({'v': $1}) IS NULL", catchable)
        if self.value.kind in JSON_KINDS and self.column.type.kind is not Kind.VARIANT:
            value = sql.template("nullif(CAST($1 AS VARCHAR), 'null')", value)
        if (tried := self.converted(trying=True).tree) is not self.value.tree:
            yield Check.CONVERSION, sql.template("CASE WHEN $1 IS NULL THEN $2 IS NOT NULL END", tried, value)
        if not self.column.nullable:
            yield Check.NOT_NULL, sql.template("$1 IS NULL", value)

    def shown(self) -> sql.Tree:
        return cast(self.context, self.value, TEXT).tree

    def fault(self, check: Check, text: str | None) -> Fault:
        """In Snowflake's words. `text` is what `shown` gave."""
        type_, text = self.column.type, (text or "")[:200]
        fault = partial(Fault, field=self.field)
        if check is Check.NOT_NULL:
            return fault("NULL result in a non-nullable column", 100072, State.NOT_NULL)
        if type_.kind is Kind.TEXT:
            message = f"User character length limit ({type_.length}) exceeded by string '{text}'"
            return fault(message, 100074, State.TOO_LONG)
        if type_.kind is Kind.NUMBER and text.strip().lstrip("+-").replace(".", "", 1).isdecimal():
            return fault(f"Numeric value '{text}' is out of range", 100039, State.OUT_OF_RANGE)
        if type_.kind in JSON_KINDS:
            return fault(f"Error parsing JSON: '{text}' is not a valid {type_.kind}", 100069, State.INVALID_TEXT)
        if type_.kind in TEMPORAL_KINDS:
            noun = type_.kind.partition("_")[0].capitalize()
            return fault(f"{noun} '{text}' is not recognized", _CODES[noun], State.INVALID_DATETIME)
        noun = "Numeric value" if type_.kind in NUMERIC_KINDS else f"{type_.kind.capitalize()} value"
        return fault(f"{noun} '{text}' is not recognized", _CODES.get(noun), State.INVALID_TEXT)

    @property
    def label(self) -> str:
        return column_label(self.job, self.column, self.field)


def column_label(job: Job, column: Column, field: int | None) -> str:
    return f'"{job.table.name}"["{column.name}":{(field or 0) + 1}]'


def assignments(job: Job, scan: Scan, batch: Batch) -> list[Assignment]:
    context, metadata = scan.context, scan.metadata()
    scope, assign = Scope(context), partial(Assignment, job, context)
    if job.transform:
        entries = [Entry(name, value, hidden=True) for name, value in metadata.items()]
        scope.sources.append(Source(job.transform.path, ALIAS, entries, lambda n: batch.field(n, scope) if n else None))
        scope.columns += entries
        check_count(job.columns, len(job.transform.items))
        return [
            assign(column, _bind_item(item, scope), _field_used(item))
            for column, item in zip(job.columns, job.transform.items, strict=True)
        ]
    if job.options.match_by_column_name:
        included, ignore_case = _included(job, context, metadata), job.options.match_by_column_name != "CASE_SENSITIVE"
        return [
            assign(c, included[c.id], None)
            if c.id in included
            else assign(c, batch.named(c.name, scope, ignore_case=ignore_case), batch.index_of(c.name, ignore_case))
            for c in job.columns
        ]
    return [assign(column, batch.field(index + 1, scope), index) for index, column in enumerate(job.columns)]


def check_columns(job: Job) -> None:
    """Raise what a load would, whatever its files held."""
    scan = job.scan([])
    for batch in scan.batches:
        assignments(job, scan, batch)


def _bind_item(item: exp.Expr, scope: Scope) -> Typed:
    value = bind(item.this if isinstance(item, exp.Alias) else item, scope)
    if any("aggregate" in node.meta or isinstance(node, exp.Window) for node in value.tree.walk()):
        raise invalid("COPY statement only supports simple SELECT from stage statements: no aggregates or windows")
    if isinstance(item, exp.Alias):
        scope.aliases.append(Entry(Ident.of(item.args["alias"]).text, value))
    return value


def _field_used(item: exp.Expr) -> int | None:
    return next((int(each.name) - 1 for each in item.find_all(exp.Parameter) if each.name.isdecimal()), None)


def _included(job: Job, context: Context, metadata: Mapping[str, Typed]) -> dict[int, Typed]:
    sources = job.options.include_metadata
    for source in set(sources.values()) - set(metadata):
        raise invalid(f"Invalid identifier '{source}' in INCLUDE_METADATA", State.UNDEFINED_COLUMN)
    columns: Sequence[Column] = columns_named(context, job.table, [Ident(name) for name in sources])
    return {column.id: metadata[source] for column, source in zip(columns, sources.values(), strict=True)}


def _catchable(tree: sql.Tree) -> sql.Tree:
    """`tree`, with a cast that fails in place of each `sql.fail`, which DuckDB's TRY refuses to hold."""

    def soften(node: exp.Expr) -> exp.Expr:
        if isinstance(node, exp.Anonymous) and node.name == "error":
            return sql.template("CASE WHEN CAST('failed' AS BOOLEAN) THEN NULL END")
        return node

    return tree.transform(soften)
