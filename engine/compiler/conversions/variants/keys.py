"""The keys by which VARIANTs are compared. Numbers are equal whatever their types, and so are instants."""

from snowpond.engine.base.types import JSON_KINDS, TEXT
from snowpond.engine.compiler.conversions.comparing import comparison_key
from snowpond.engine.compiler.conversions.variants.unpacking import (
    as_double,
    elements_of,
    exact_text,
    unquoted,
    values_of,
)
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.lambdas import each, let
from snowpond.engine.duck.tags import MARK

_SAME_VALUE = rf'"{MARK}[NF]([^|]*)\|[^"]*"|("{MARK})[LZ]([^|]*)\|[^"]*"'
_RANK = """CASE WHEN left($1, 1) IN ('t', 'f') THEN 1 WHEN $2 IS NOT NULL THEN 2
    WHEN prefix($1, $3) THEN 4 + ascii(replace(substr($1, length($3) + 1, 1), 'Z', 'L')) WHEN prefix($1, '"') THEN 3
    WHEN prefix($1, '{') THEN 200 WHEN prefix($1, '[') THEN 201 ELSE 202 END"""
"""Booleans, numbers, strings, tagged values (all instants together), objects, arrays, and then JSON null."""


@comparison_key(*JSON_KINDS)
def variant_key(value: BoundExpr, ordered: bool) -> sql.Tree:
    return order_key(value.tree) if ordered else equality_key(value.tree)


def equality_key(variant: sql.Tree) -> sql.Tree:
    return sql.call("regexp_replace", sql.cast(variant, TEXT), _SAME_VALUE, r"\1\2\3", "g")


def order_key(variant: sql.Tree) -> sql.Tree:
    """Arrays and objects are ordered by their members, and those by their text if they have members of their own."""

    def build(variant: sql.Tree) -> sql.Tree:
        members = sql.template(
            """CASE left(CAST($1 AS VARCHAR), 1) WHEN '[' THEN list_prepend(json('[]'), $2)
                WHEN '{' THEN list_concat(list_value(json('{}'), to_json(json_keys($1))), $3)
                ELSE list_value($1) END""",
            *(variant, elements_of(variant), values_of(variant)),
        )
        return sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", variant, each(members, _flat_key))

    return let(build, variant)


def _flat_key(variant: sql.Tree) -> sql.Tree:
    text, exact = sql.cast(variant, TEXT), exact_text(unquoted(variant))
    number = as_double(variant)
    # Integers that a double cannot tell apart are ordered by the third field.
    return sql.template(
        """row($1, $2, CASE WHEN $2 IS NOT NULL THEN TRY_CAST($3 AS HUGEINT) END, $3)""",
        *(sql.template(_RANK, text, number, f'"{MARK}'), number, exact),
    )
