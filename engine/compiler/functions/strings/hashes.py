"""Digests, HASH and UUID_STRING."""

import hashlib
import uuid

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import BIGINT, BINARY, INT, NUMERIC_KINDS, TEXT, Kind, SqlType, number
from snowpond.engine.compiler.binder.callbacks import callback
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import ANY, define, function
from snowpond.engine.compiler.conversions.comparing import comparable
from snowpond.engine.compiler.conversions.datetimes.fractions import nanos_past, to_microsecond
from snowpond.engine.compiler.functions.strings.operands import OCTETS
from snowpond.engine.compiler.ir.bound import BoundExpr, literal
from snowpond.engine.duck import sql
from snowpond.engine.duck.evaluation import volatile
from snowpond.engine.duck.subexpressions import share_operands

INT64 = replace(number(19, integer=True), narrow=True)
_DEFAULT_BITS = literal(256)
_UUID = SqlType(Kind.TEXT, length=36)
_WHOLE_FLOAT = (
    "CASE WHEN $1 = trunc($1) AND abs($1) < 1e38 THEN CAST(CAST($1 AS HUGEINT) AS VARCHAR) ELSE CAST($1 AS VARCHAR) END"
)

define("MD5, MD5_HEX", OCTETS, returns=SqlType(Kind.TEXT, length=32), sql="md5($1)")
define("MD5_BINARY", OCTETS, returns=SqlType(Kind.BINARY, length=16), sql="from_hex(md5($1))")
define("MD5_NUMBER_UPPER64", OCTETS, returns=INT, sql="CAST(CAST('0x' || left(md5($1), 16) AS UBIGINT) AS HUGEINT)")
define("MD5_NUMBER_LOWER64", OCTETS, returns=INT, sql="CAST(CAST('0x' || right(md5($1), 16) AS UBIGINT) AS HUGEINT)")
define("SHA1, SHA1_HEX", OCTETS, returns=SqlType(Kind.TEXT, length=40), sql="sha1($1)")
define("SHA1_BINARY", OCTETS, returns=SqlType(Kind.BINARY, length=20), sql="from_hex(sha1($1))")


@function("SHA2, SHA2_HEX, SHA2_BINARY", OCTETS, BIGINT)
def sha2(call: Call, message: BoundExpr, digest_size: BoundExpr = _DEFAULT_BITS) -> BoundExpr:
    bits = call.constant(digest_size)
    if bits not in (224, 256, 384, 512):
        raise invalid(
            f"Invalid digest size {bits} for {call.name}: use 224, 256, 384 or 512", Condition.INVALID_ARGUMENT
        )
    digest = sql.call("sha256", message.tree) if bits == 256 else call.python(_digest, f"sha{bits}", message.tree)
    if call.name == "SHA2_BINARY":
        return BoundExpr(sql.call("from_hex", digest), replace(BINARY, length=64))
    return BoundExpr(digest, replace(TEXT, length=128))


@function("HASH", ANY)
def hash_(call: Call, first: BoundExpr, *rest: BoundExpr) -> BoundExpr:
    """Snowflake's own function is secret. Pipelines store hashes, so this one rests on MD5, which never changes."""
    row = sql.call("to_json", sql.call("list_value", *(_identity(call, value) for value in (first, *rest))))
    return BoundExpr(signed(sql.call("md5_number_lower", sql.cast(row, TEXT))), INT64)


def signed(unsigned: sql.Tree) -> sql.Tree:
    return sql.template("CAST(CAST($1 AS HUGEINT) - 9223372036854775808 AS BIGINT)", unsigned)


@function("UUID_STRING")
def random_uuid(call: Call) -> BoundExpr:
    return BoundExpr(sql.cast(volatile(sql.call("uuidv4")), TEXT), _UUID)


@function("UUID_STRING", TEXT)
def named_uuid(call: Call, namespace: BoundExpr, name: BoundExpr) -> BoundExpr:
    return BoundExpr(call.python(_uuid5, namespace.tree, name.tree), _UUID)


def _identity(call: Call, value: BoundExpr) -> sql.Tree:
    """A text that equal values share, and that values of different kinds do not."""
    if value.type.nanos:
        text = sql.template(
            "$1 || coalesce(' ' || nullif($2, 0), '')", _identity(call, to_microsecond(value)), nanos_past(value)
        )
        return share_operands(text, [value.tree])
    if value.kind is Kind.FLOAT:
        text = sql.template(_WHOLE_FLOAT, value.tree)
    elif value.kind is Kind.NUMBER:
        text = call.cast(value, TEXT).tree
        text = sql.template("rtrim(rtrim($1, '0'), '.')", text) if value.type.scale else text
    elif value.kind is Kind.TIMESTAMP_LTZ:
        text = sql.cast(sql.call("epoch_us", value.tree), TEXT)
    else:
        [key] = comparable(call.context, [BoundExpr(value.tree, replace(value.type, collation=""))], ordered=False)
        text = sql.cast(key, TEXT)
    return sql.template("$1 || $2", "" if value.kind in NUMERIC_KINDS else f"{value.kind} ", text)


@callback("VARCHAR", "BLOB", returns="VARCHAR")
def _digest(algorithm: str, message: bytes) -> str:
    return hashlib.new(algorithm, message).hexdigest()


@callback("VARCHAR", "VARCHAR", returns="VARCHAR")
def _uuid5(namespace: str, name: str) -> str:
    try:
        return str(uuid.uuid5(uuid.UUID(namespace), name))
    except ValueError:
        raise invalid(f"Badly formed UUID '{namespace}'", Condition.INVALID_ARGUMENT) from None
