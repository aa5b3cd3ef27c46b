"""The JSON of an answer. Its HTTP status is 200 even for a failure, since clients would retry any other."""

from base64 import b64encode

import msgspec

from snowpond.engine.api import Session, StatementKind, Verb
from snowpond.proxy.snowflake.messages import Failure, Json, Response
from snowpond.proxy.snowflake.results.arrow_rows import ArrowRows
from snowpond.proxy.snowflake.results.columns import row_type
from snowpond.proxy.snowflake.results.spool import SpooledResult

RUNNING, RUNNING_ASYNC = "333333", "333334"
_DDL = 0x6000
_TYPE_IDS = {
    Verb.SELECT: 0x1000,
    Verb.EXPLAIN: 0x2000,
    Verb.INSERT: 0x3100,
    Verb.UPDATE: 0x3200,
    Verb.DELETE: 0x3300,
    Verb.MERGE: 0x3400,
    Verb.MULTI_TABLE_INSERT: 0x3500,
    Verb.COPY: 0x3600,
    Verb.UNLOAD: 0x3700,
    **dict.fromkeys((Verb.SET, Verb.UNSET), 0x4000),
    Verb.ALTER_SESSION: 0x4100,
    Verb.USE: 0x4300,
    Verb.SHOW: 0x4400,
    Verb.DESCRIBE: 0x4500,
    Verb.LIST: 0x4701,
    **dict.fromkeys((Verb.BEGIN, Verb.COMMIT, Verb.ROLLBACK), 0x5000),
    Verb.GET: 0x7101,
    Verb.PUT: 0x7102,
    Verb.REMOVE: 0x7103,
    Verb.CALL: 0x9000,
}
_SEVERAL = 0xA000
_PARAMETERS_FOR_CLIENTS = (
    "AUTOCOMMIT",
    "BINARY_OUTPUT_FORMAT",
    "CLIENT_MEMORY_LIMIT",
    "CLIENT_PREFETCH_THREADS",
    "CLIENT_RESULT_CHUNK_SIZE",
    "CLIENT_SESSION_KEEP_ALIVE",
    "CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY",
    "CLIENT_STAGE_ARRAY_BINDING_THRESHOLD",
    "CLIENT_TELEMETRY_ENABLED",
    "CLIENT_TIMESTAMP_TYPE_MAPPING",
    "JS_TREAT_INTEGER_AS_BIGINT",
    "TIMEZONE",
    *(f"{name}_OUTPUT_FORMAT" for name in ("DATE", "TIME", "TIMESTAMP")),
    *(f"TIMESTAMP_{zone}_OUTPUT_FORMAT" for zone in ("LTZ", "NTZ", "TZ")),
)
_CLIENT_FEATURES = {"PYTHON_SNOWPARK_ENABLE_THREAD_SAFE_SESSION": True}
"""Clients leave these off unless the server says otherwise. Snowpark's threads would then share one cursor."""


def success(data: Json | None = None) -> Response:
    return Response.json({"success": True, "code": None, "message": None, "data": data})


def failure(why: Failure, query_id: str | None = None) -> Response:
    data = {"errorCode": why.code, "sqlState": why.sqlstate, "queryId": query_id, "internalError": False}
    return Response.json({"success": False, "code": why.code, "message": why.message, "data": data})


def still_running(query_id: str, code: str) -> Response:
    data = {"queryId": query_id, "getResultUrl": f"/queries/{query_id}/result"}
    return Response.json({"success": True, "code": code, "message": "The query is still running.", "data": data})


def result(spooled: SpooledResult, session: Session, base_url: str) -> Response:
    """It has no `sqlState`: with one of 00000, dbt fails to rebuild a dynamic table."""
    data = {
        "queryId": spooled.query_id,
        "statementTypeId": _SEVERAL if "resultIds" in spooled.details else statement_type_id(spooled.kind),
        "rowtype": [row_type(column) for column in spooled.columns],
        "total": spooled.rows,
        "returned": spooled.rows,
        "version": 1,
        "parameters": parameters(session),
        **{f"final{name.title()}Name": value for name, value in context(session).items()},
        **spooled.details,
    }
    if isinstance(spooled.encoding, ArrowRows):
        data |= {"queryResultFormat": "arrow", "rowsetBase64": b64encode(spooled.inline).decode()}
    else:
        data |= {"queryResultFormat": "json", "rowset": msgspec.Raw(b"[%s]" % spooled.inline)}
    if spooled.chunks:
        data["chunkHeaders"] = {"x-snowpond-chunk": "1"}  # without any, clients look for a key to decrypt with
        data["chunks"] = [
            {
                "url": f"{base_url}/chunks/{spooled.query_id}/{spooled.secret}/{index}",
                "rowCount": chunk.rows,
                "uncompressedSize": chunk.size,
                "compressedSize": chunk.size,
            }
            for index, chunk in enumerate(spooled.chunks)
        ]
    return success(data)


def statement_type_id(kind: StatementKind) -> int:
    return _TYPE_IDS.get(kind.verb, _DDL)


def parameters(session: Session) -> list[Json]:
    values = {name: session.parameters[name] for name in _PARAMETERS_FOR_CLIENTS} | _CLIENT_FEATURES
    return [{"name": name, "value": value} for name, value in values.items()]


def signed_in(session: Session) -> Json:
    """What the answer to a login tells of the session."""
    return {
        "sessionId": session.id,
        "displayUserName": session.principal.user,
        "parameters": parameters(session),
        "sessionInfo": {f"{name}Name": value for name, value in context(session).items()},
    }


def context(session: Session) -> dict[str, str | None]:
    return {
        "database": session.namespace.database,
        "schema": session.namespace.schema,
        "warehouse": session.warehouse,
        "role": session.principal.role,
    }
