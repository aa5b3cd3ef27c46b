"""The session parameters of Snowflake's own clients. Its protocol acts on some, and sends the client the rest."""

from snowpond.engine.model.parameters import define_parameter

define_parameter("ABORT_DETACHED_QUERY", False, "Whether a query is cancelled when its client has gone")
define_parameter("JSON_INDENT", 2, "Spaces by which JSON in a result is indented", bounds=(0, 16))
define_parameter("MULTI_STATEMENT_COUNT", 1, "Statements in one request, or 0 for any number")
for _prefix in ("", "GO_", "JDBC_", "ODBC_", "PYTHON_CONNECTOR_"):
    define_parameter(f"{_prefix}QUERY_RESULT_FORMAT", "ARROW", "How rows are sent", choices=("ARROW", "JSON"))
define_parameter("CLIENT_RESULT_CHUNK_SIZE", 160, "The most megabytes in one chunk of a result", bounds=(16, 160))

define_parameter("CLIENT_MEMORY_LIMIT", 1536, "Megabytes that a client may use for a result")
define_parameter("CLIENT_PREFETCH_THREADS", 4, "Threads with which a client fetches chunks", bounds=(1, 10))
define_parameter("CLIENT_SESSION_KEEP_ALIVE", False, "Whether an idle client sends heartbeats")
define_parameter(
    "CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", 3600, "Seconds between heartbeats", bounds=(900, 3600)
)
define_parameter("CLIENT_STAGE_ARRAY_BINDING_THRESHOLD", 65_280, "Bound values above which a client stages them")
define_parameter("CLIENT_TELEMETRY_ENABLED", False, "Whether a client sends telemetry, which is discarded")
define_parameter(
    "CLIENT_TIMESTAMP_TYPE_MAPPING",
    "TIMESTAMP_LTZ",
    "The type as which JDBC and ODBC bind a timestamp",
    choices=("TIMESTAMP_LTZ", "TIMESTAMP_NTZ"),
)
define_parameter("JS_TREAT_INTEGER_AS_BIGINT", False, "Whether the Node.js driver gives integers as BigInt")
