"""Numbers and codes that describe a string: lengths, first characters, likeness and sound."""

from itertools import groupby

from snowpond.engine.base.types import BIGINT, TEXT, Kind
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import define, function
from snowpond.engine.compiler.functions.strings.operands import COUNT, OCTETS, STRING
from snowpond.engine.compiler.ir.bound import BoundExpr
from snowpond.engine.duck import sql

_SOUNDS = {
    letter: str(code)
    for code, letters in enumerate(("AEIOUY", "BFPV", "CGJKQSXZ", "DT", "L", "MN", "R"))
    for letter in letters
}
# Winkler rewards a shared beginning of up to four characters. The examples in Snowflake's reference reward longer ones.
_SHARED_BEGINNING = " + ".join(f"CAST(left($1, {size}) = left($2, {size}) AS INT)" for size in range(1, 10))
_WINKLER = "CAST(floor(round(100 * ($1 + CASE WHEN $1 > 0.7 THEN $2 * 0.1 * (1 - $1) ELSE 0 END), 9)) AS BIGINT)"

define("OCTET_LENGTH", OCTETS, returns=BIGINT, sql="octet_length($1)")
define("BIT_LENGTH", OCTETS, returns=BIGINT, sql="8 * octet_length($1)")
define("RTRIMMED_LENGTH", TEXT, returns=BIGINT, sql="length(rtrim($1, ' '))")
define("UNICODE", TEXT, returns=BIGINT, sql="ascii($1)")
define("ASCII", TEXT, returns=BIGINT, sql="CAST('0x0' || left(hex(left($1, 1)), 2) AS BIGINT)")


@function("LENGTH, LEN", STRING)
def length(call: Call, value: BoundExpr) -> BoundExpr:
    return BoundExpr(sql.call("octet_length" if value.kind is Kind.BINARY else "length", value.tree), BIGINT)


@function("EDITDISTANCE", TEXT, TEXT, COUNT)
def edit_distance(call: Call, one: BoundExpr, other: BoundExpr, max_distance: BoundExpr | None = None) -> BoundExpr:
    distance = BoundExpr(sql.call("levenshtein", one.tree, other.tree), BIGINT)
    return call.apply("LEAST", distance, max_distance) if max_distance else distance


@function("JAROWINKLER_SIMILARITY", TEXT)
def jaro_winkler(call: Call, one: BoundExpr, other: BoundExpr) -> BoundExpr:
    texts = [sql.call("lower", each.tree) for each in (one, other)]
    jaro = sql.template("CASE WHEN $1 || $2 = '' THEN 0 ELSE jaro_similarity($1, $2) END", *texts)
    shared = sql.template(_SHARED_BEGINNING, *texts)
    return BoundExpr(sql.template(_WINKLER, jaro, shared), BIGINT)


@function("SOUNDEX, SOUNDEX_P123", TEXT)
def soundex(call: Call, text: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_soundex, text.tree, call.name == "SOUNDEX"), TEXT)


@callback("VARCHAR", "BOOLEAN", returns="VARCHAR")
def _soundex(text: str, merges_with_initial: bool) -> str:
    initial = _SOUNDS.get(text[:1].upper(), "0") if merges_with_initial else "0"
    # A vowel parts two like sounds. H, W and what is not a letter do not.
    sounds = [initial, *(_SOUNDS[letter] for letter in text[1:].upper() if letter in _SOUNDS)]
    _, *codes = (code for code, _ in groupby(sounds))
    return (text[:1] + "".join(codes).replace("0", "") + "0000")[:4]
