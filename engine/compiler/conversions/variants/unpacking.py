"""Conversions from VARIANT, and what a VARIANT holds."""

from decimal import Decimal

from sqlglot import exp

from snowpond.engine.base.errors import Condition
from snowpond.engine.base.types import (
    BIGINT,
    BIGINT_DIGITS,
    FLOAT,
    NUMERIC_KINDS,
    TEMPORAL_KINDS,
    TEXT,
    TIMESTAMP_KINDS,
    TIMESTAMP_NTZ,
    VARIANT_KINDS,
    Kind,
    SqlType,
    number,
)
from snowpond.engine.compiler.conversions.datetimes import zones
from snowpond.engine.compiler.conversions.datetimes.reading import read
from snowpond.engine.compiler.conversions.numbers import read_number
from snowpond.engine.compiler.conversions.rules import cast, conversion
from snowpond.engine.compiler.conversions.temporal import within_precision
from snowpond.engine.compiler.conversions.text import within_length
from snowpond.engine.compiler.conversions.variants.packing import UNDEFINED_ELEMENT, to_variant
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import nanoseconds, sql
from snowpond.engine.duck.lambdas import let, once
from snowpond.engine.duck.tags import MARK, TAGS, Tag

_TAG_AT = len(MARK) + 2
"""The place of the tag in a VARIANT's text."""
_NAMES_IN_ERRORS = {Kind.NUMBER: "FIXED", Kind.FLOAT: "REAL"}


def elements_of(array: sql.Tree) -> sql.Tree:
    """A DuckDB list of the elements. It is empty for what is not an array."""
    return _members(array, "[*]")


def values_of(object_: sql.Tree) -> sql.Tree:
    return _members(object_, ".*")


def from_element(element: sql.Tree) -> sql.Tree:
    """An element of an array as a VARIANT, which may be SQL NULL."""
    return sql.call("nullif", element, UNDEFINED_ELEMENT)


def json_text(variant: sql.Tree) -> sql.Tree:
    """Compact JSON, as TO_JSON writes it."""
    return sql.call("regexp_replace", sql.cast(variant, TEXT), TAGS, r"\1", "g")


def text_of(variant: sql.Tree) -> sql.Tree:
    """`variant::VARCHAR`."""
    return sql.call("regexp_replace", unquoted(variant), rf"^{MARK}F([^|]*)\|.*|{TAGS}", r"\1\2", "g")


def is_a(variant: sql.Tree, kind: Kind | Tag) -> sql.Tree:
    """Whether it is an ARRAY, is an OBJECT, or has that tag."""
    start = "[" if kind is Kind.ARRAY else "{" if kind is Kind.OBJECT else f'"{MARK}{kind}'
    return sql.call("prefix", sql.cast(variant, TEXT), start)


def type_of(variant: sql.Tree) -> sql.Tree:
    """The name that TYPEOF gives."""
    tags = sql.template("substr($1, $2, 1)", sql.cast(variant, TEXT), _TAG_AT)
    by_tag = exp.Case(this=tags, ifs=[exp.If(this=sql.literal(tag.value), true=sql.literal(tag.name)) for tag in Tag])
    return sql.template(
        """CASE left($1, 1)
            WHEN '"' THEN CASE WHEN prefix($1, $2) THEN $3 ELSE 'VARCHAR' END
            WHEN '{' THEN 'OBJECT' WHEN '[' THEN 'ARRAY' WHEN 'n' THEN 'NULL_VALUE'
            WHEN 't' THEN 'BOOLEAN' WHEN 'f' THEN 'BOOLEAN'
            ELSE CASE contains($1, '.') WHEN true THEN 'DECIMAL' WHEN false THEN 'INTEGER' END END""",
        *(sql.cast(variant, TEXT), f'"{MARK}', by_tag),
    )


def as_double(variant: sql.Tree) -> sql.Tree:
    """NULL unless it holds a number."""
    digits = sql.call("regexp_replace", sql.cast(variant, TEXT), rf'^"{MARK}[NF]([^|]*)\|.*', r"\1")
    return sql.try_cast(digits, FLOAT)


def exact_text(text: sql.Tree) -> sql.Tree:
    """What a tag keeps. Other text stays as it is."""
    return sql.call("regexp_replace", text, rf"^{MARK}.([^|]*)\|.*", r"\1")


def tagged_temporal(text: sql.Tree, kind: Kind) -> BoundExpr:
    """The value in a text that has this kind's tag."""
    type_ = SqlType(kind, 9)
    if kind not in zones.ZONED_KINDS:
        return BoundExpr(sql.cast(exact_text(text), type_), type_)
    utc = sql.cast(exact_text(text), TIMESTAMP_NTZ)
    if kind is Kind.TIMESTAMP_LTZ:
        return BoundExpr(zones.from_utc(utc, kind, zones.UTC), type_)
    hhmm = sql.template("coalesce(TRY_CAST(right($1, 5) AS INTEGER), 0)", text)
    return BoundExpr(zones.with_offset(utc, zones.minutes_in(hhmm)), type_)


@conversion({Kind.ARRAY}, {Kind.TEXT})
def to_text(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return within_length(text_of(value.tree), target, trying)


@conversion({Kind.VARIANT}, NUMERIC_KINDS)
def to_number(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    def build(variant: sql.Tree) -> sql.Tree:
        text = unquoted(variant)
        plain = sql.template("CASE $1 WHEN 'true' THEN '1' WHEN 'false' THEN '0' ELSE $2 END", text, exact_text(text))
        thorough = read_number(plain, target, trying=True)
        if target.kind is Kind.NUMBER and target.scale == 0 and target.precision > BIGINT_DIGITS:
            quick = read_number(text, BIGINT, trying=True)
        else:
            quick = read_number(text, target, trying=True)
        return sql.call("coalesce", sql.cast(quick, target), thorough, _failure(variant, target, trying))

    return let(build, value.tree)


@conversion({Kind.VARIANT}, {Kind.BOOLEAN})
def to_boolean(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    def build(variant: sql.Tree) -> sql.Tree:
        text = sql.cast(variant, TEXT)
        word = cast(context, BoundExpr(unquoted(variant), TEXT), target, trying=True).tree
        quick = sql.template("CASE $1 WHEN 'true' THEN true WHEN 'false' THEN false END", text)
        number = sql.template("$1 <> 0", as_double(variant))
        return sql.call("coalesce", quick, word, number, _failure(variant, target, trying))

    return once(build, value.tree)


@conversion({Kind.VARIANT}, {Kind.BINARY})
def to_binary(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return cast(context, BoundExpr(text_of(value.tree), TEXT), target, trying=trying).tree


@conversion({Kind.VARIANT}, TEMPORAL_KINDS)
def to_temporal(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    kind, zone = target.kind, zones.session_zone(context)

    def with_nanos(micros: sql.Tree, nanos: sql.Tree, has_nanos: sql.Tree) -> sql.Tree:
        if target.nanos:
            return nanoseconds.joined(micros, nanos)
        return sql.case([(has_nanos, nanoseconds.FAILURE)], micros) if target.allows_nanos else micros

    def from_tag(text: sql.Tree, source: Kind) -> sql.Tree:
        micros = cast(context, tagged_temporal(text, source), SqlType(kind, 9)).tree
        return with_nanos(micros, nanoseconds.read(text), sql.call("regexp_matches", text, nanoseconds.IN_TEXT))

    def from_number(text: sql.Tree) -> sql.Tree:
        micros, nanos, has_nanos = _epoch(text)
        return with_nanos(zones.from_utc(sql.call("make_timestamp", micros), kind, zone), nanos, has_nanos)

    def from_string(text: sql.Tree, variant: sql.Tree) -> sql.Tree:
        branches = [
            (is_a(variant, Tag[source]), from_tag(text, source))
            for source in (sorted(TIMESTAMP_KINDS) if kind in TIMESTAMP_KINDS else [kind])
        ]
        if kind in TIMESTAMP_KINDS:
            is_number = sql.template("$1 IS NOT NULL", as_double(variant))
            branches.append((is_number, from_number(text)))
        else:
            branches.append((sql.template("$1 IS NOT NULL", as_double(variant)), exp.Null()))
        return sql.case(branches, read(context, BoundExpr(text, TEXT), target, trying=True))

    def build(variant: sql.Tree) -> sql.Tree:
        converted = once(lambda text: from_string(text, variant), unquoted(variant))
        return sql.call("coalesce", converted, _failure(variant, target, trying))

    return within_precision(context, once(build, value.tree), target)


@conversion({Kind.VARIANT}, {Kind.OBJECT})
def to_object(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    return let(lambda v: sql.case([(is_a(v, Kind.OBJECT), v)], _failure(v, target, trying)), value.tree)


@conversion(VARIANT_KINDS - {Kind.NULL, Kind.ARRAY}, {Kind.ARRAY})
def to_array(context: Context, value: BoundExpr, target: SqlType, trying: bool) -> sql.Tree:
    """What is not an array becomes an array's only element."""
    return sql.template(
        "CASE WHEN prefix(CAST($1 AS VARCHAR), '[') THEN $1 WHEN CAST($1 AS VARCHAR) <> 'null' THEN json_array($1) END",
        to_variant(context, value),
    )


def unquoted(variant: sql.Tree) -> sql.Tree:
    """A string's content, tag and all, or else the JSON. NULL for JSON null."""
    return _further("json_extract_string", variant, "")


def _members(variant: sql.Tree, wildcard: str) -> sql.Tree:
    # Without the cast, DuckDB does not know that it is a list if `variant` is a constant NULL.
    return sql.template("CAST($1 AS JSON[])", _further("json_extract", variant, wildcard))


def _further(function: str, variant: sql.Tree, steps: str) -> sql.Tree:
    """If `variant` is itself found by a path, the two are joined, so that the document is parsed once."""
    if isinstance(variant, exp.Anonymous) and variant.name == "json_extract":
        document, path = variant.expressions
        if path.is_string and path.name.startswith("$"):
            return sql.call(function, document, path.name + steps)
    return sql.call(function, variant, "$" + steps)


def _epoch(text: sql.Tree) -> tuple[sql.Tree, sql.Tree, sql.Tree]:
    """A number's microseconds, its nanoseconds past those, and whether it has any.

    Its size says whether it counts seconds, or thousandths of them, and so on.
    """
    scaled = """$1 * CASE WHEN abs($1) < 31536e6 THEN 1000000 WHEN abs($1) < 31536e9 THEN 1000
        WHEN abs($1) < 31536e12 THEN 1 ELSE $2 END"""
    is_short = sql.call("regexp_full_match", text, r"\d{1,16}")
    short = sql.template(scaled, sql.cast(text, BIGINT), None)
    exact = sql.template(scaled, sql.cast(exact_text(text), number(31, 9)), Decimal("0.001"))
    nanos = sql.template("floor(($1 - floor($1)) * 1000)", exact)
    micros = sql.case([(is_short, short)], sql.template("CAST(floor($1) AS BIGINT)", exact))
    return micros, nanos, sql.template("CASE WHEN NOT $1 THEN $2 <> 0 END", is_short, nanos)


def _failure(variant: sql.Tree, target: SqlType, trying: bool) -> sql.Tree:
    """For a VARIANT that could not be converted, unless it is null of either kind."""
    if trying:
        return exp.Null()
    name = _NAMES_IN_ERRORS.get(target.kind, target.kind.value)
    failure = sql.fail(
        Condition.INVALID_VARIANT_CAST, "Failed to cast variant value ", json_text(variant), f" to {name}"
    )
    return sql.case([(sql.template("CAST($1 AS VARCHAR) <> 'null'", variant), failure)])
