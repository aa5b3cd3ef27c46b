"""FLATTEN, SPLIT_TO_TABLE and STRTOK_SPLIT_TO_TABLE."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from sqlglot import exp

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BOOLEAN, JSON_KINDS, STRUCTURED_KINDS, TEXT, VARIANT, Kind, SqlType
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.table_functions import TableCall
from snowpond.engine.compiler.conversions.variants.unpacking import elements_of, is_a, values_of
from snowpond.engine.compiler.functions.semi_structured.arrays import is_defined
from snowpond.engine.compiler.functions.semi_structured.paths import follow, reach, steps_in
from snowpond.engine.compiler.functions.semi_structured.unnesting import MEMBER, Expansion, expander
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.duck.lambdas import let, once, where
from snowpond.engine.duck.subexpressions import shared_if_volatile
from snowpond.engine.duck.tags import UNDEFINED

_MODES = {"BOTH": (Kind.ARRAY, Kind.OBJECT), "ARRAY": (Kind.ARRAY,), "OBJECT": (Kind.OBJECT,)}
_AT_LEAST_ONE = "CASE WHEN len($1) > 0 THEN $1 ELSE list_value(NULL) END"
_PLAIN_KEY = "[A-Za-z_][A-Za-z0-9_$]*"
_OF_ARRAY = "list_transform($1, lambda e, place: {'key': CAST(NULL AS VARCHAR), 'place': place - 1, 'value': e})"
_OF_OBJECT = """list_transform(list_zip(json_keys($1), $2),
    lambda e: {'key': struct_extract(e, 1), 'place': CAST(NULL AS BIGINT), 'value': struct_extract(e, 2)})"""


@expander("FLATTEN")
def flatten(table: TableCall) -> Expansion:
    call = Call("FLATTEN", table.scope)
    given = table.arguments("INPUT", "PATH", "OUTER", "RECURSIVE", "MODE", required=1)

    def option(name: str, type_: SqlType) -> Any:
        return call.constant(call.coerce(given[name], type_)) if name in given else None

    path, mode = option("PATH", TEXT) or "", option("MODE", TEXT) or "BOTH"
    if (kinds := _MODES.get(mode.upper())) is None:
        raise invalid(f"Bad flattening mode '{mode}' (not 'BOTH', 'ARRAY', or 'OBJECT')", Condition.INVALID_ARGUMENT)
    if given["INPUT"].kind not in (*JSON_KINDS, *STRUCTURED_KINDS, Kind.NULL):
        raise call.bad_types(given["INPUT"])
    whole = shared_if_volatile(follow(call.cast(given["INPUT"], VARIANT).tree, steps_in(path)))
    if option("RECURSIVE", BOOLEAN):
        members = call.python(_DESCENDANTS, sql.cast(whole, TEXT), path, mode.upper())
        text = sql.call("substr", sql.cast(sql.column("expanded"), TEXT), _field("this_start"), _field("this_length"))
        this, at = sql.cast(text, VARIANT), _field("path")
    else:
        members, this, at = _members(whole, kinds), exp.Null(), _path(path)
    expanded = sql.case([(sql.any_of([is_a(whole, kind) for kind in kinds]), whole)])
    if option("OUTER", BOOLEAN):
        members = once(lambda members: sql.template(_AT_LEAST_ONE, members), members)
        at = sql.template("coalesce($1, CASE WHEN expanded IS NOT NULL THEN $2 END)", at, path)
    columns = {
        "KEY": BoundExpr(_field("key"), TEXT),
        "PATH": BoundExpr(at, TEXT),
        "INDEX": BoundExpr(_field("place"), BIGINT),
        "VALUE": BoundExpr(sql.cast(_field("value"), VARIANT), VARIANT),
        "THIS": BoundExpr(sql.call("coalesce", this, sql.column("expanded")), VARIANT),
    }
    if given["INPUT"].kind in STRUCTURED_KINDS and not option("RECURSIVE", BOOLEAN):
        columns |= _typed(call, columns, reach(call, given["INPUT"], steps_in(path)).type)
    return Expansion(members, columns, {"expanded": expanded})


def _typed(call: Call, columns: dict[str, BoundExpr], holder: SqlType) -> dict[str, BoundExpr]:
    """The columns that have the declared types of a structured ARRAY's or a MAP's members."""
    typed = {Kind.STRUCTURED_ARRAY: ["VALUE"], Kind.MAP: ["KEY", "VALUE"]}.get(holder.kind, [])
    values = {name: call.cast(columns[name], each.type) for name, each in zip(typed, holder.members, strict=False)}
    return {name: BoundExpr(value.exact(), value.type) for name, value in values.items()}


@expander("SPLIT_TO_TABLE")
def split_to_table(table: TableCall) -> Expansion:
    return _parts(table, "SPLIT", required=2)


@expander("STRTOK_SPLIT_TO_TABLE")
def strtok_split_to_table(table: TableCall) -> Expansion:
    return _parts(table, "STRTOK_TO_ARRAY", required=1)


def _parts(table: TableCall, splitter: str, required: int) -> Expansion:
    given = table.arguments("STRING", "DELIMITER", required=required)
    array = Call(splitter, table.scope).apply(splitter, *given.values())
    members = sql.template(_OF_ARRAY, sql.call("json_extract_string", array.tree, "$[*]"))
    index = sql.template("$1 + 1", _field("place"))
    return Expansion(members, {"INDEX": BoundExpr(index, BIGINT), "VALUE": BoundExpr(_field("value"), TEXT)})


def _members(whole: sql.Tree, kinds: tuple[Kind, ...]) -> sql.Tree:
    def of_array(elements: sql.Tree) -> sql.Tree:
        return where(sql.template(_OF_ARRAY, elements), lambda m: is_defined(sql.call("struct_extract", m, "value")))

    def of_either(whole: sql.Tree) -> sql.Tree:
        def choose(elements: sql.Tree) -> sql.Tree:
            return sql.case([(sql.template("len($1) > 0", elements), of_array(elements))], _of_object(whole))

        return once(choose, elements_of(whole))

    if len(kinds) > 1:
        return let(of_either, whole)
    return of_array(elements_of(whole)) if Kind.ARRAY in kinds else _of_object(whole)


def _of_object(whole: sql.Tree) -> sql.Tree:
    return sql.template(_OF_OBJECT, whole, values_of(whole))


def _field(name: str) -> sql.Tree:
    return sql.call("struct_extract", MEMBER, name)


def _path(start: str) -> sql.Tree:
    return sql.template(
        """$1 || CASE WHEN $3 IS NULL THEN '[' || $4 || ']'
            WHEN regexp_full_match($3, $5) THEN $2 || $3 ELSE '[''' || $3 || ''']' END""",
        *(start, "." if start else "", _field("key"), _field("place"), _PLAIN_KEY),
    )


def _descendants(whole: str | None, path: str, mode: str) -> list[dict[str, Any]]:
    return list(_walk(whole or "null", 1, path, _MODES[mode]))


def _walk(this: str, start: int, path: str, kinds: tuple[Kind, ...]) -> Iterator[dict[str, Any]]:
    """A row has only the place of THIS in the whole text, since a copy for each member would be quadratic."""
    members: list[tuple[str | None, int | None, msgspec.Raw]] = []
    if this[0] == "[" and Kind.ARRAY in kinds:
        members = [(None, place, raw) for place, raw in enumerate(msgspec.json.decode(this, type=list[msgspec.Raw]))]
    elif this[0] == "{" and Kind.OBJECT in kinds:
        members = [(key, None, raw) for key, raw in msgspec.json.decode(this, type=dict[str, msgspec.Raw]).items()]
    span, searched = {"this_start": start, "this_length": len(this)}, 0
    for key, place, raw in members:
        if (value := bytes(raw).decode()) != UNDEFINED:
            inner = f"{path}[{place}]" if key is None else _with_key(path, key)
            yield {"key": key, "place": place, "value": value, "path": inner, **span}
            if value[0] in "[{":
                offset = this.index(value, searched)
                searched = offset + len(value)
                yield from _walk(value, start + offset, inner, kinds)


def _with_key(path: str, key: str) -> str:
    return f"{path}.{key}".removeprefix(".") if re.fullmatch(_PLAIN_KEY, key) else f"{path}['{key}']"


_DESCENDANTS = PythonFunction(
    "descendants",
    _descendants,
    ("VARCHAR", "VARCHAR", "VARCHAR"),
    "STRUCT(key VARCHAR, place BIGINT, value VARCHAR, path VARCHAR, this_start BIGINT, this_length BIGINT)[]",
)
