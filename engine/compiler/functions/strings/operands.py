"""What string functions take and give: VARCHAR or BINARY, with a length and a collation."""

from collections.abc import Callable
from functools import wraps

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition
from snowpond.engine.base.types import BIGINT, BINARY, MAX_TEXT_LENGTH, TEXT, Kind, SqlType
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.conversions.collation import Collation, collation_named
from snowpond.engine.compiler.conversions.rules import collation_of
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql

EMPTY, SPACE, ZERO, ONE = literal(""), literal(" "), literal(0), literal(1)


def STRING(call: Call, value: BoundExpr) -> BoundExpr:
    """A parameter that is a VARCHAR or a BINARY."""
    return value if value.kind is Kind.BINARY else call.coerce(value, TEXT)


def OCTETS(call: Call, value: BoundExpr) -> BoundExpr:
    """A parameter that is taken as bytes. Text is in UTF-8."""
    value = STRING(call, value)
    return value if value.kind is Kind.BINARY else BoundExpr(sql.call("encode", value.tree), BINARY)


def COUNT(call: Call, value: BoundExpr) -> BoundExpr:
    """A parameter that is a number of characters. Less than none is none, and more than any string has is all."""
    return clamped(call.cast(call.coerce(value, BIGINT), BIGINT), 0, MAX_TEXT_LENGTH + 1)


def clamped(value: BoundExpr, low: int, high: int) -> BoundExpr:
    if isinstance(value.literal, int):
        return literal(min(max(value.literal, low), high))
    text = "CASE WHEN $1 < $2 THEN $2 WHEN $1 > $3 THEN $3 ELSE CAST($1 AS BIGINT) END"
    return BoundExpr(sql.template(text, value.tree, low, high), BIGINT)


def checked(value: BoundExpr, low: int, high: int, complaint: str) -> sql.Tree:
    """An integer argument that fails the statement if it is out of bounds."""
    if isinstance(value.literal, int) and low <= value.literal <= high:
        return value.tree
    number = value.exact()
    failure = sql.fail(Condition.INVALID_ARGUMENT, "Invalid parameter value: ", number, f". Reason: {complaint}")
    return sql.template("CASE WHEN $1 NOT BETWEEN $2 AND $3 THEN $4 ELSE $1 END", number, low, high, failure)


def made_of(*values: BoundExpr) -> SqlType:
    """The type of a string that is made from these. It inherits their collation."""
    return replace(TEXT, collation=collation_of(values))


def collation(*values: BoundExpr) -> Collation:
    return collation_named(collation_of(values))


def are_binary(call: Call, *values: BoundExpr) -> bool:
    """Whether the strings among `values` are BINARY. The two kinds do not mix."""
    kinds = {value.kind for value in values if value.literal is not None}
    if {Kind.BINARY, Kind.TEXT} <= kinds:
        raise call.bad_types(*values)
    return any(value.kind is Kind.BINARY for value in values)


def bytewise(lower: Callable[..., BoundExpr]) -> Callable[..., BoundExpr]:
    """Lets a lowering for VARCHAR take BINARY too, by showing it one character for each byte."""

    @wraps(lower)
    def either(call: Call, *arguments: BoundExpr, **named: BoundExpr) -> BoundExpr:
        if not are_binary(call, *arguments):
            return lower(call, *arguments, **named)
        shown = [BoundExpr(call.python(_characters, a.tree), TEXT) if a.kind is Kind.BINARY else a for a in arguments]
        result = lower(call, *shown, **named)
        return BoundExpr(call.python(_octets, result.tree), BINARY) if result.kind is Kind.TEXT else result

    return either


@callback("BLOB", returns="VARCHAR")
def _characters(octets: bytes) -> str:
    # Shifted to where no character combines with its neighbour.
    return "".join(chr(_PRIVATE_USE + octet) for octet in octets)


@callback("VARCHAR", returns="BLOB")
def _octets(characters: str) -> bytes:
    return bytes(ord(character) % 256 for character in characters)


_PRIVATE_USE = 0xE000
