"""The SQL that writes a date or time as text."""

from collections.abc import Iterator
from itertools import groupby

from snowpond.engine.base.data import replace
from snowpond.engine.base.types import Kind
from snowpond.engine.compiler.conversions.datetimes.elements import ELEMENTS, Element, pieces, tokens
from snowpond.engine.compiler.conversions.datetimes.fractions import nanos_past
from snowpond.engine.compiler.conversions.datetimes.settings import output_format
from snowpond.engine.compiler.conversions.datetimes.zones import ZONED_KINDS, offset_of, wall_of
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.duck.lambdas import each, let


def write(context: Context, value: BoundExpr, format_: BoundExpr | None = None) -> sql.Tree:
    """With no format, it is the session's."""
    chosen = format_ or literal(output_format(context, value.kind))

    def holes(tree: sql.Tree) -> dict[str, sql.Tree]:
        same = BoundExpr(tree, value.type)
        return {
            "wall": tree if value.kind is Kind.DATE else wall_of(context, same),
            "minutes": offset_of(context, same) if value.kind in ZONED_KINDS else sql.literal(0),
        } | ({"nanos": nanos_past(same)} if value.type.nanos else {})

    def by_row(tree: sql.Tree, names: sql.Tree) -> sql.Tree:
        texts = each(names, lambda token: _token(token, holes(tree)))
        return sql.template("CASE WHEN $1 IS NOT NULL THEN array_to_string($2, '') END", tree, texts)

    def joined(tree: sql.Tree) -> sql.Tree:
        texts = list(_runs(chosen.literal, holes(tree)))
        return sql.template("CASE WHEN $1 IS NOT NULL THEN concat('', $2) END", tree, texts)

    if not isinstance(chosen.literal, str):
        context.engine.store.database.provide(_TOKENS)
        return let(by_row, value.tree, sql.call(_TOKENS.name, chosen.tree))
    if not value.type.nanos and (parts := pieces(chosen.literal)) and all(map(_is_for_strftime, parts)):
        return next(_runs(chosen.literal, holes(value.tree)))
    return let(joined, value.tree)


def _runs(format_: str, holes: dict[str, sql.Tree]) -> Iterator[sql.Tree]:
    """As much as can be goes into one call of strftime."""
    parts = map(_for_nanos, pieces(format_)) if "nanos" in holes else pieces(format_)
    for together, run in groupby(parts, _is_for_strftime):
        if together:
            codes = "".join(piece.replace("%", "%%") if isinstance(piece, str) else piece.code for piece in run)
            yield sql.call("strftime", holes["wall"], codes)
        else:
            yield from (sql.template(piece.writes, **holes) for piece in run if isinstance(piece, Element))


def _for_nanos(piece: Element | str) -> Element | str:
    if isinstance(piece, Element) and piece.writes_nanos:
        return replace(piece, code="", writes=piece.writes_nanos)
    return piece


def _is_for_strftime(piece: Element | str) -> bool:
    return isinstance(piece, str) or bool(piece.code)


def _token(token: sql.Tree, holes: dict[str, sql.Tree]) -> sql.Tree:
    branches = [(sql.template("$1 = $2", token, name), next(_runs(name, holes))) for name in ELEMENTS]
    return sql.case(branches, sql.call("substr", token, 2))


_TOKENS = PythonFunction(
    "format_tokens", lambda format_: None if format_ is None else tokens(format_), ("VARCHAR",), "VARCHAR[]"
)
