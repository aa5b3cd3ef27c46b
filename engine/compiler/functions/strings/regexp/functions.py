"""The REGEXP_ functions."""

from snowpond.engine.base.types import BIGINT, BOOLEAN, MAX_TEXT_LENGTH, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import function
from snowpond.engine.compiler.functions.strings.operands import EMPTY, ONE, ZERO, checked, made_of
from snowpond.engine.compiler.functions.strings.regexp.pattern import Pattern
from snowpond.engine.compiler.functions.strings.substrings import as_array
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_CUT = "\ufdd0\ufdef"
"""Marks where matches start and end. Unicode reserves these two for a program's own use."""
_UP_TO = "list_aggr(list_slice($pieces, 1, 2 * $nth - 1 + $past), 'string_agg', '')"
_OFFSET = f"CASE WHEN len($pieces) <= 2 * $nth THEN 0 ELSE length({_UP_TO}) + $start + $further END"
_ONE_REPLACED = f"""
    CASE WHEN $nth = 0 THEN list_aggr($replaced, 'string_agg', '')
         WHEN len($replaced) <= 2 * $nth THEN list_aggr($pieces, 'string_agg', '')
         ELSE {_UP_TO} || list_extract($replaced, 2 * $nth)
              || list_aggr(list_slice($pieces, 2 * $nth + 1, -1), 'string_agg', '') END
"""


@function("RLIKE, REGEXP_LIKE", TEXT)
def matches(call: Call, subject: BoundExpr, pattern: BoundExpr, parameters: BoundExpr = EMPTY) -> BoundExpr:
    return BoundExpr(sql.call("regexp_full_match", subject.tree, Pattern.of(call, pattern, parameters).whole), BOOLEAN)


@function("REGEXP_COUNT", TEXT, TEXT, BIGINT, TEXT)
def count(
    call: Call, subject: BoundExpr, pattern: BoundExpr, position: BoundExpr = ONE, parameters: BoundExpr = EMPTY
) -> BoundExpr:
    found = Pattern.of(call, pattern, parameters).extract_all(_from(subject, position))
    return BoundExpr(sql.call("len", found), BIGINT)


@function("REGEXP_SUBSTR, REGEXP_SUBSTR_ALL, REGEXP_EXTRACT_ALL", TEXT, TEXT, BIGINT, BIGINT, TEXT, BIGINT)
def substring(
    call: Call,
    subject: BoundExpr,
    pattern: BoundExpr,
    position: BoundExpr = ONE,
    occurrence: BoundExpr = ONE,
    parameters: BoundExpr = EMPTY,
    group_num: BoundExpr | None = None,
) -> BoundExpr:
    regex = Pattern.of(call, pattern, parameters)
    found = regex.extract_all(_from(subject, position), regex.group(group_num))
    if call.name == "REGEXP_SUBSTR":
        return BoundExpr(sql.call("list_extract", found, _positive(occurrence, "Occurrence")), subject.type)
    return as_array(sql.call("list_slice", found, _positive(occurrence, "Occurrence"), -1))


@function("REGEXP_INSTR", TEXT, TEXT, BIGINT, BIGINT, BIGINT, TEXT, BIGINT)
def offset(
    call: Call,
    subject: BoundExpr,
    pattern: BoundExpr,
    position: BoundExpr = ONE,
    occurrence: BoundExpr = ONE,
    option: BoundExpr = ZERO,
    parameters: BoundExpr = EMPTY,
    group_num: BoundExpr | None = None,
) -> BoundExpr:
    regex, text = Pattern.of(call, pattern, parameters), _from(subject, position)
    nth, past = _positive(occurrence, "Occurrence"), checked(option, 0, 1, "Option must be 0 or 1")
    number = call.constant(BoundExpr(regex.group(group_num), BIGINT)) if group_num or regex.extracts else 0
    further = sql.literal(None if number is None else 0)
    if number:
        groups = (regex.before_group(number).extract_all(text, group) for group in (1, number + 1))
        before, itself = (sql.template("length(list_extract($1, $2))", found, nth) for found in groups)
        further, past = sql.template("$1 + $2 * $3", before, itself, past), sql.literal(0)
    pieces = _pieces(text, regex, r"\0")
    return BoundExpr(
        sql.template(_OFFSET, pieces=pieces, nth=nth, past=past, start=position.tree, further=further), BIGINT
    )


@function("REGEXP_REPLACE", TEXT, TEXT, TEXT, BIGINT, BIGINT, TEXT)
def replace(
    call: Call,
    subject: BoundExpr,
    pattern: BoundExpr,
    replacement: BoundExpr = EMPTY,
    position: BoundExpr = ONE,
    occurrence: BoundExpr = ZERO,
    parameters: BoundExpr = EMPTY,
) -> BoundExpr:
    regex, text = Pattern.of(call, pattern, parameters), _from(subject, position)
    if occurrence.literal in (0, 1):
        tree = regex.replace(text, replacement.tree, only_first=occurrence.literal == 1)
    else:
        nth = checked(occurrence, 0, MAX_TEXT_LENGTH, "Occurrence must not be negative")
        pieces, replaced = _pieces(text, regex, r"\0"), _pieces(text, regex, replacement.tree)
        tree = sql.template(_ONE_REPLACED, pieces=pieces, replaced=replaced, nth=nth, past=0)
    if text is not subject.tree:
        tree = sql.template("left($1, $2 - 1) || $3", subject.tree, position.exact(), tree)
    return BoundExpr(tree, made_of(subject))


def _pieces(text: sql.Tree, regex: Pattern, replacement: sql.Tree | str) -> sql.Tree:
    """A list of what lies before, between and after the matches, with each match's replacement in the even places."""
    return sql.call("string_split", regex.replace(text, sql.template("$1 || $2 || $1", _CUT, replacement)), _CUT)


def _from(subject: BoundExpr, position: BoundExpr) -> sql.Tree:
    return subject.tree if position.literal == 1 else sql.call("substr", subject.tree, _positive(position, "Position"))


def _positive(value: BoundExpr, name: str) -> sql.Tree:
    return checked(value, 1, MAX_TEXT_LENGTH, f"{name} must be positive")
