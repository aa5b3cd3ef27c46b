"""Joining, measuring, cutting and padding strings and binaries."""

from snowpond.engine.binder.calls import Call
from snowpond.engine.binder.typed import Typed, literal
from snowpond.engine.duck import sql
from snowpond.engine.functions.table import define, function
from snowpond.engine.types import BIGINT, TEXT

define("UPPER", TEXT, returns=TEXT, sql="upper($1)")
define("LOWER", TEXT, returns=TEXT, sql="lower($1)")
define("LENGTH, LEN", TEXT, returns=BIGINT, sql="length($1)")


@function("||, CONCAT", TEXT)
def concat(call: Call, first: Typed, *rest: Typed) -> Typed:
    tree = first.tree
    for value in rest:
        tree = sql.template("$1 || $2", tree, value.tree)
    return Typed(tree, TEXT)


@function("SUBSTR, SUBSTRING", TEXT, BIGINT)
def substring(call: Call, text: Typed, start: Typed, length: Typed = literal(2**31)) -> Typed:
    return Typed(
        sql.template(
            "substr($1, CASE $2 WHEN 0 THEN 1 ELSE $2 END, CASE WHEN $3 < 0 THEN 0 ELSE $3 END)",
            text.tree,
            start.tree,
            length.tree,
        ),
        TEXT,
    )


@function("TRIM, LTRIM, RTRIM", TEXT)
def trim(call: Call, text: Typed, characters: Typed = literal(" ")) -> Typed:
    return Typed(sql.call(call.name.lower(), text.tree, characters.tree), TEXT)
