"""FLATTEN, SPLIT_TO_TABLE and STRTOK_SPLIT_TO_TABLE.

Each is `SELECT ... FROM (SELECT unnest(pairs))`, where only the pairs read the input. DuckDB runs that shape of lateral
query as a plain unnest: in order, and several times faster than the join that it makes of any other.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from sqlglot import exp

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.table_functions import TableCall, table_function
from snowpond.engine.binder.typed import Rows, Typed
from snowpond.engine.conversions.variants.unpacking import elements_of, is_a, values_of
from snowpond.engine.duck import sql
from snowpond.engine.duck.database import PythonFunction
from snowpond.engine.duck.lambdas import each, once, where
from snowpond.engine.duck.tags import UNDEFINED
from snowpond.engine.errors import State, invalid
from snowpond.engine.functions.semi_structured.arrays import is_defined
from snowpond.engine.functions.semi_structured.numbering import input_number, may_be_read
from snowpond.engine.functions.semi_structured.paths import follow, semi_structured, steps_in
from snowpond.engine.results import Heading
from snowpond.engine.types import BIGINT, BOOLEAN, INT, TEXT, VARIANT, Kind

_MODES = {"BOTH": (Kind.ARRAY, Kind.OBJECT), "ARRAY": (Kind.ARRAY,), "OBJECT": (Kind.OBJECT,)}
_OPTIONS = {"PATH": (TEXT, ""), "OUTER": (BOOLEAN, False), "RECURSIVE": (BOOLEAN, False), "MODE": (TEXT, "BOTH")}
_PAIR = sql.column("pair")
_AT_LEAST_ONE = "CASE WHEN len($1) > 0 THEN $1 ELSE list_value(NULL) END"
_PLAIN_KEY = "[A-Za-z_][A-Za-z0-9_$]*"
_OF_ARRAY = "list_transform($1, lambda e, place: {'key': CAST(NULL AS VARCHAR), 'place': place - 1, 'value': e})"
_OF_OBJECT = """list_transform(list_zip(json_keys($1), $2),
    lambda e: {'key': struct_extract(e, 1), 'place': CAST(NULL AS BIGINT), 'value': struct_extract(e, 2)})"""


@table_function("FLATTEN")
def flatten(table: TableCall) -> Rows:
    call, given = Call("FLATTEN", table.scope), table.arguments("INPUT", *_OPTIONS, required=1)
    path, outer, recursive, mode = (
        call.constant(call.coerce(given[name], type_)) or default if name in given else default
        for name, (type_, default) in _OPTIONS.items()
    )
    if (kinds := _MODES.get(mode.upper())) is None:
        raise invalid(f"Bad flattening mode '{mode}' (not 'BOTH', 'ARRAY', or 'OBJECT')", State.INVALID_ARGUMENT)
    whole = follow(semi_structured(call, given["INPUT"]).tree, steps_in(path))
    if recursive:
        members = call.python(_DESCENDANTS, sql.cast(whole, TEXT), path, mode.upper())
        this, at = sql.cast(_field("this"), VARIANT), _field("path")
    else:
        members, this, at = _members(whole, kinds), exp.Null(), _path(path)
    expanded = sql.case([(sql.any_of([is_a(whole, kind) for kind in kinds]), whole)])
    # What each row repeats of its input. A whole document is costly to repeat, so only where it may be wanted.
    repeated = {"expanded": expanded if may_be_read("THIS", table.node) else sql.cast(exp.Null(), VARIANT)}
    if outer:
        members = once(lambda members: sql.template(_AT_LEAST_ONE, members), members)
        repeated["start"] = sql.template("CASE WHEN $1 IS NOT NULL THEN $2 END", expanded, path)
        at = sql.call("coalesce", at, _of_input("start"))
    columns = {
        "KEY": Typed(_field("key"), TEXT),
        "PATH": Typed(at, TEXT),
        "INDEX": Typed(_field("place"), BIGINT),
        "VALUE": Typed(sql.cast(_field("value"), VARIANT), VARIANT),
        "THIS": Typed(sql.call("coalesce", this, _of_input("expanded")), VARIANT),
    }
    return _unnested(table, members, columns, **repeated)


@table_function("SPLIT_TO_TABLE")
def split_to_table(table: TableCall) -> Rows:
    return _parts(table, "SPLIT", required=2)


@table_function("STRTOK_SPLIT_TO_TABLE")
def strtok_split_to_table(table: TableCall) -> Rows:
    return _parts(table, "STRTOK_TO_ARRAY", required=1)


def _parts(table: TableCall, splitter: str, required: int) -> Rows:
    given = table.arguments("STRING", "DELIMITER", required=required)
    array = Call(splitter, table.scope).apply(splitter, *given.values())
    members = sql.template(_OF_ARRAY, sql.call("json_extract_string", array.tree, "$[*]"))
    index = sql.template("$1 + 1", _field("place"))
    return _unnested(table, members, {"INDEX": Typed(index, BIGINT), "VALUE": Typed(_field("value"), TEXT)})


def _unnested(table: TableCall, members: sql.Tree, columns: Mapping[str, Typed], **repeated: sql.Tree) -> Rows:
    columns = {"SEQ": Typed(_of_input("seq"), INT), **columns}
    fields = table.context.fields(Heading(name, value.type) for name, value in columns.items())
    repeated["seq"] = input_number(table.scope)
    input_ = sql.call("struct_pack", *(exp.PropertyEQ(this=sql.name(k), expression=v) for k, v in repeated.items()))
    pairs = once(lambda members, input_: each(members, lambda member: sql.call("row", member, input_)), members, input_)
    source = sql.aliased(sql.select([sql.alias(sql.call("unnest", pairs), "pair")]), table.context.unique("s"))
    items = [sql.alias(value.exact(), field.slot) for value, field in zip(columns.values(), fields, strict=True)]
    return Rows(sql.select(items, source), fields)


def _members(whole: sql.Tree, kinds: tuple[Kind, ...]) -> sql.Tree:
    def of_array(elements: sql.Tree) -> sql.Tree:
        return where(sql.template(_OF_ARRAY, elements), lambda m: is_defined(sql.call("struct_extract", m, "value")))

    def of_either(elements: sql.Tree, whole: sql.Tree) -> sql.Tree:
        return sql.case([(sql.template("len($1) > 0", elements), of_array(elements))], _of_object(whole))

    if len(kinds) > 1:
        return once(lambda whole: once(of_either, elements_of(whole), whole), whole)
    return of_array(elements_of(whole)) if Kind.ARRAY in kinds else _of_object(whole)


def _of_object(whole: sql.Tree) -> sql.Tree:
    return sql.template(_OF_OBJECT, whole, values_of(whole))


def _field(name: str) -> sql.Tree:
    return sql.call("struct_extract", sql.call("struct_extract", _PAIR, 1), name)


def _of_input(name: str) -> sql.Tree:
    return sql.call("struct_extract", sql.call("struct_extract", _PAIR, 2), name)


def _path(start: str) -> sql.Tree:
    return sql.template(
        """$1 || CASE WHEN $3 IS NULL THEN '[' || $4 || ']'
            WHEN regexp_full_match($3, $5) THEN $2 || $3 ELSE '[''' || $3 || ''']' END""",
        *(start, "." if start else "", _field("key"), _field("place"), _PLAIN_KEY),
    )


def _descendants(whole: str | None, path: str, mode: str) -> list[dict[str, Any]]:
    return list(_walk(whole or "null", path, _MODES[mode]))


def _walk(this: str, path: str, kinds: tuple[Kind, ...]) -> Iterator[dict[str, Any]]:
    members: list[tuple[str | None, int | None, msgspec.Raw]] = []
    if this[0] == "[" and Kind.ARRAY in kinds:
        members = [(None, place, raw) for place, raw in enumerate(msgspec.json.decode(this, type=list[msgspec.Raw]))]
    elif this[0] == "{" and Kind.OBJECT in kinds:
        members = [(key, None, raw) for key, raw in msgspec.json.decode(this, type=dict[str, msgspec.Raw]).items()]
    for key, place, raw in members:
        if (value := bytes(raw).decode()) != UNDEFINED:
            inner = f"{path}[{place}]" if key is None else _with_key(path, key)
            yield {"key": key, "place": place, "value": value, "path": inner, "this": this}
            yield from _walk(value, inner, kinds)


def _with_key(path: str, key: str) -> str:
    return f"{path}.{key}".removeprefix(".") if re.fullmatch(_PLAIN_KEY, key) else f"{path}['{key}']"


_DESCENDANTS = PythonFunction(
    "descendants",
    _descendants,
    ("VARCHAR", "VARCHAR", "VARCHAR"),
    "STRUCT(key VARCHAR, place BIGINT, value VARCHAR, path VARCHAR, this VARCHAR)[]",
)
