"""From what DuckDB reads in a Parquet column to Snowflake's value. What is nested becomes a VARIANT.

Snowflake's two scanners differ:

    stored                 by default                                    USE_VECTORIZED_SCANNER
    struct {a: 1, b: NULL} {"a": 1}                                      {"a": 1, "b": null}
    list [1, NULL]         [1]                                           [1, null]
    map {k: 1}             {"key_value": [{"key": "k", "value": 1}]}     {"k": 1}
"""

from collections.abc import Sequence
from dataclasses import dataclass

from snowpond.engine.base.types import TEXT, TIMESTAMP_LTZ, VARIANT, Kind, SqlType
from snowpond.engine.compiler.conversions.datetimes.fractions import split
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.conversions.variants.packing import JSON_NULL, array_of, entry, object_of, to_variant
from snowpond.engine.compiler.conversions.variants.parsing import parse_json
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.lambdas import each, where
from snowpond.engine.duck.values import from_text
from snowpond.engine.features.loading.reading.parquet_schema import Nesting, ParquetColumn

_NEED_NO_CAST = frozenset({"BIGINT", "DOUBLE", "VARCHAR", "BOOLEAN", "DATE"})
"""A bare column cannot fail, so a COPY of such columns needs no pass to look for bad rows."""


@dataclass(frozen=True)
class ParquetValues:
    context: Context
    is_vectorized: bool

    def value(self, column: ParquetColumn, stored: sql.Tree) -> BoundExpr:
        if column.nesting is None:
            return BoundExpr(self._scalar(column, stored), column.type)
        build = {Nesting.LIST: self._list, Nesting.MAP: self._map, Nesting.STRUCT: self._struct}[column.nesting]
        tree = sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", stored, build(column.children, stored))
        return BoundExpr(tree, VARIANT)

    def _member(self, column: ParquetColumn, stored: sql.Tree) -> sql.Tree:
        """A VARIANT, or NULL for one that is left out."""
        tree = to_variant(self.context, self.value(column, stored))
        return sql.call("coalesce", tree, JSON_NULL) if self.is_vectorized else tree

    def _struct(self, fields: Sequence[ParquetColumn], stored: sql.Tree) -> sql.Tree:
        entries = [entry(sql.literal(f.name), self._member(f, _at(stored, n))) for n, f in enumerate(fields, 1)]
        return object_of(sql.call("list_value", *entries), unique=len({f.name for f in fields}) == len(fields))

    def _list(self, children: Sequence[ParquetColumn], stored: sql.Tree) -> sql.Tree:
        elements = each(stored, lambda element: self._member(children[0], element))
        return array_of(where(elements, lambda element: sql.template("$1 IS NOT NULL", element)))

    def _map(self, children: Sequence[ParquetColumn], stored: sql.Tree) -> sql.Tree:
        [pair], pairs = children, sql.call("map_entries", stored)
        if not self.is_vectorized:
            only_entry = entry(sql.literal(pair.name), self._list(children, pairs))
            return object_of(sql.call("list_value", only_entry), unique=True)
        key, value = pair.children

        def as_entry(stored_pair: sql.Tree) -> sql.Tree:
            name = cast(self.context, self.value(key, _at(stored_pair, 1)), TEXT)
            return entry(name.tree, self._member(value, _at(stored_pair, 2)))

        return object_of(each(pairs, as_entry))

    def _scalar(self, column: ParquetColumn, stored: sql.Tree) -> sql.Tree:
        if column.type.kind is Kind.VARIANT:
            text = BoundExpr(sql.cast(sql.call("to_json", stored), TEXT), TEXT)
            return parse_json(self.context, text, last_key_wins=True)
        if column.is_int96:
            micros, nanos = split(sql.call("epoch_ns", _at(stored, 2)))
            return nanoseconds.joined(sql.template("$1 + to_microseconds($2)", _at(stored, 1), micros), nanos)
        if column.type.nanos:
            return _from_nanoseconds(stored, column.type)
        if column.is_utc:
            return sql.call("timezone", "UTC", sql.cast(stored, TIMESTAMP_LTZ))
        return stored if column.stored_as in _NEED_NO_CAST else sql.cast(stored, column.type)


def _at(struct: sql.Tree, position: int) -> sql.Tree:
    """By position, since DuckDB renames fields that differ only in case."""
    return sql.call("struct_extract_at", struct, position)


def _from_nanoseconds(stored: sql.Tree, type_: SqlType) -> sql.Tree:
    if type_.kind is Kind.TIME:
        return from_text(sql.cast(stored, TEXT), type_)
    micros, nanos = split(sql.call("epoch_ns", stored))
    make = "make_timestamptz" if type_.kind is Kind.TIMESTAMP_LTZ else "make_timestamp"
    return nanoseconds.joined(sql.call(make, micros), nanos)
