"""The functions of SNOWFLAKE.NOTIFICATION, which build the JSON arguments of SYSTEM$SEND_SNOWFLAKE_NOTIFICATION."""

from itertools import chain

from snowpond.engine.base.types import ARRAY, TEXT
from snowpond.engine.compiler.binder.calls import Call
from snowpond.engine.compiler.binder.function_table import define, function
from snowpond.engine.compiler.ir.bound import BoundExpr, literal

define(
    "SNOWFLAKE.NOTIFICATION.SANITIZE_WEBHOOK_CONTENT",
    TEXT,
    returns=TEXT,
    sql="replace($1, 'SNOWFLAKE_WEBHOOK_SECRET', 'REDACTED')",
)


@function("SNOWFLAKE.NOTIFICATION.TEXT_PLAIN", TEXT)
def text_plain(call: Call, message: BoundExpr) -> BoundExpr:
    return _json_entry(call, literal("text/plain"), message)


@function("SNOWFLAKE.NOTIFICATION.TEXT_HTML", TEXT)
def text_html(call: Call, message: BoundExpr) -> BoundExpr:
    return _json_entry(call, literal("text/html"), message)


@function("SNOWFLAKE.NOTIFICATION.APPLICATION_JSON", TEXT)
def application_json(call: Call, message: BoundExpr) -> BoundExpr:
    return _json_entry(call, literal("application/json"), message)


@function("SNOWFLAKE.NOTIFICATION.INTEGRATION", TEXT)
def integration(call: Call, integration_name: BoundExpr) -> BoundExpr:
    return _json_entry(call, integration_name, call.apply("OBJECT_CONSTRUCT"))


@function("SNOWFLAKE.NOTIFICATION.EMAIL_INTEGRATION_CONFIG", TEXT, TEXT, ARRAY, ARRAY, ARRAY)
def email_integration_config(
    call: Call,
    integration_name: BoundExpr,
    subject: BoundExpr,
    to: BoundExpr,
    cc: BoundExpr | None = None,
    bcc: BoundExpr | None = None,
) -> BoundExpr:
    options = {"subject": subject, "toAddress": to, "ccAddress": cc, "bccAddress": bcc}
    pairs = [(literal(key), value) for key, value in options.items() if value]
    return _json_entry(call, integration_name, call.apply("OBJECT_CONSTRUCT", *chain.from_iterable(pairs)))


def _json_entry(call: Call, key: BoundExpr, value: BoundExpr) -> BoundExpr:
    return call.apply("TO_JSON", call.apply("OBJECT_CONSTRUCT", key, value))
