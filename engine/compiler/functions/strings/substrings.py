"""Taking strings apart: substrings, trimming, splitting and replacing."""

from sqlglot import exp

from snowpond.engine.base.errors import Condition, unsupported
from snowpond.engine.base.types import ARRAY, BIGINT, MAX_TEXT_LENGTH, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.functions.strings.operands import (
    COUNT,
    EMPTY,
    ONE,
    SPACE,
    STRING,
    bytewise,
    checked,
    clamped,
    collation,
    made_of,
)
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql

_ALL = literal(MAX_TEXT_LENGTH)
_FROM_EITHER_END = "substr($1, CASE WHEN $2 = 0 THEN 1 WHEN $2 < -length($1) THEN length($1) + 1 ELSE $2 END, $3)"


@function("SUBSTR, SUBSTRING", STRING, BIGINT, COUNT)
@bytewise
def substring(call: Call, text: BoundExpr, start: BoundExpr, length: BoundExpr = _ALL) -> BoundExpr:
    start = clamped(start, -MAX_TEXT_LENGTH - 1, MAX_TEXT_LENGTH + 1)
    if isinstance(start.literal, int) and start.literal >= 0:
        return BoundExpr(sql.call("substr", text.tree, start.literal or 1, length.tree), text.type)
    return BoundExpr(sql.template(_FROM_EITHER_END, text.tree, start.tree, length.tree), text.type)


@function("LEFT, RIGHT", STRING, COUNT)
@bytewise
def left_or_right(call: Call, text: BoundExpr, length: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.call(call.name.lower(), text.tree, length.tree), text.type)


@function("INSERT", STRING, BIGINT, COUNT, STRING)
@bytewise
def insert(call: Call, text: BoundExpr, position: BoundExpr, length: BoundExpr, new: BoundExpr) -> BoundExpr:
    start = checked(position, 1, MAX_TEXT_LENGTH, "Position must be positive")
    spliced = "left($1, $2 - 1) || $4 || substr($1, $2 + $3)"
    return BoundExpr(sql.template(spliced, text.tree, start, length.tree, new.tree), made_of(text, new))


@function("TRIM, LTRIM, RTRIM", TEXT)
def trim(call: Call, text: BoundExpr, characters: BoundExpr = SPACE) -> BoundExpr:
    if characters is not SPACE and collation(text, characters).ignores_case:
        characters = BoundExpr(sql.template("lower($1) || upper($1)", characters.tree), TEXT)
    return BoundExpr(sql.call(call.name.lower(), text.tree, characters.tree), text.type)


@function("TRIM", TEXT, TEXT, TEXT, TEXT)
def standard_trim(
    call: Call,
    both: BoundExpr | None = None,
    *,
    of: BoundExpr,
    leading: BoundExpr | None = None,
    trailing: BoundExpr | None = None,
) -> BoundExpr:
    """`TRIM(LEADING characters FROM text)` and its kin, whose words the parser turns into arguments' names."""
    call.context.allow_postgres("TRIM(... FROM ...)")
    name = "LTRIM" if leading else "RTRIM" if trailing else "TRIM"
    return call.apply(name, of, leading or trailing or both or SPACE)


@function("TRANSLATE", TEXT)
def translate(call: Call, text: BoundExpr, source: BoundExpr, target: BoundExpr) -> BoundExpr:
    failure = sql.fail(Condition.TOO_LONG, "String '", target.tree, "' is too long and would be truncated")
    guarded = "CASE WHEN length($3) > length($2) THEN $4 ELSE translate($1, $2, $3) END"
    return BoundExpr(sql.template(guarded, text.tree, source.tree, target.tree, failure), made_of(text))


@function("REPLACE", TEXT)
def replace(call: Call, text: BoundExpr, old: BoundExpr, new: BoundExpr = EMPTY) -> BoundExpr:
    if pattern := _caseless_pattern(call, text, old):
        as_it_is = sql.call("replace", new.tree, "\\", "\\\\")
        return BoundExpr(sql.call("regexp_replace", text.tree, pattern, as_it_is, "g"), made_of(text, old, new))
    return BoundExpr(sql.call("replace", text.tree, old.tree, new.tree), made_of(text, old, new))


@function("SPLIT", TEXT)
def split(call: Call, text: BoundExpr, separator: BoundExpr) -> BoundExpr:
    return as_array(parts(call, text, separator))


@function("SPLIT_PART", TEXT, TEXT, BIGINT)
def split_part(call: Call, text: BoundExpr, separator: BoundExpr, number: BoundExpr) -> BoundExpr:
    if isinstance(number.literal, int) and separator.is_literal and separator.literal and not text.type.collation:
        part = sql.call("list_extract", parts(call, text, separator), number.literal or 1)
        return BoundExpr(sql.template("coalesce($1, left($2, 0))", part, text.tree), text.type)
    chosen = """
        CASE WHEN $1 IS NOT NULL AND $2 IS NOT NULL
             THEN coalesce(list_extract($1, CASE $2 WHEN 0 THEN 1 ELSE $2 END), '') END
    """
    return BoundExpr(sql.template(chosen, parts(call, text, separator), number.exact()), made_of(text, separator))


@function("STRTOK", TEXT, TEXT, BIGINT)
def strtok(call: Call, text: BoundExpr, delimiters: BoundExpr = SPACE, number: BoundExpr = ONE) -> BoundExpr:
    index = clamped(number, 0, MAX_TEXT_LENGTH)
    return BoundExpr(sql.call("list_extract", tokens(text, delimiters), index.tree), text.type)


@function("STRTOK_TO_ARRAY", TEXT)
def strtok_to_array(call: Call, text: BoundExpr, delimiters: BoundExpr = SPACE) -> BoundExpr:
    return as_array(tokens(text, delimiters))


def parts(call: Call, text: BoundExpr, separator: BoundExpr) -> sql.Tree:
    """A DuckDB list of what lies between the separators. An empty separator is found nowhere."""
    if pattern := _caseless_pattern(call, text, separator):
        return sql.template("CASE WHEN $2 IS NOT NULL THEN string_split_regex($1, $2) END", text.tree, pattern)
    if separator.is_literal and separator.literal:
        return sql.call("string_split", text.tree, separator.tree)
    found = "CASE WHEN $2 <> '' THEN string_split($1, $2) WHEN $2 = '' AND $1 IS NOT NULL THEN list_value($1) END"
    return sql.template(found, text.tree, separator.tree)


def tokens(text: BoundExpr, delimiters: BoundExpr) -> sql.Tree:
    """A DuckDB list of the runs of characters that are not delimiters."""
    run = "CASE $1 WHEN '' THEN '(?s).+' ELSE '[^' || regexp_escape($1) || ']+' END"
    return sql.call("regexp_extract_all", text.tree, sql.template(run, delimiters.tree))


def as_array(strings: sql.Tree) -> BoundExpr:
    return BoundExpr(sql.call("to_json", strings), ARRAY)


def _caseless_pattern(call: Call, text: BoundExpr, wanted: BoundExpr) -> exp.Expr | None:
    """A regular expression that finds `wanted`, if the collation makes a plain search miss it."""
    rules = collation(text, wanted)
    if rules.specifiers & {"ai", "pi"}:
        raise unsupported(f"{call.name} with a collation that ignores accents or punctuation")
    if not rules.ignores_case:
        return None
    return sql.template(r"CASE $1 WHEN '' THEN '[^\s\S]' ELSE '(?i)' || regexp_escape($1) END", wanted.tree)
