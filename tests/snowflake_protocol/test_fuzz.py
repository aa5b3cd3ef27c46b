"""Whatever comes, the answer is a result or a clear error, and never an internal one."""

import gzip
import json
import socket
from contextlib import contextmanager, suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from support.snowflake import Raw

TYPES = "FIXED REAL TEXT BINARY BOOLEAN DATE TIME TIMESTAMP_NTZ TIMESTAMP_LTZ TIMESTAMP_TZ ANY VARIANT"
TEXTS = st.text('0123456789-+.eE _nafi"\0é', max_size=24) | st.integers(-(10**40), 10**40).map(str)
SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS
JSON = st.recursive(SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXTS, inner, max_size=2))
STATEMENTS = st.sampled_from(
    [
        "select ?",
        "insert into t values (?)",
        "delete from t where a = :1",
        "select 1; select ?",
        "put ? @~",
        "get ? ?",
        "",
    ]
)
BINDINGS = st.dictionaries(
    st.sampled_from("1112x"),
    st.fixed_dictionaries({"type": st.sampled_from(TYPES.split()), "value": SCALARS | st.lists(SCALARS, max_size=3)}),
    max_size=2,
)
PARAMETERS = st.dictionaries(
    st.sampled_from(["MULTI_STATEMENT_COUNT", "TIMEZONE", "AUTOCOMMIT", "x"]), JSON, max_size=1
)
OPTIONS = {"parameters": PARAMETERS, "describeOnly": st.booleans(), "bindStage": st.sampled_from(["@~", "@", "s3://b"])}
QUERIES = st.fixed_dictionaries({"sqlText": STATEMENTS, "bindings": BINDINGS}, optional=OPTIONS)
API_QUERIES = st.fixed_dictionaries(
    {"statement": STATEMENTS},
    optional={"bindings": BINDINGS, "parameters": PARAMETERS, "timeout": SCALARS, "schema": TEXTS, "database": TEXTS},
)
PATHS = st.lists(
    st.sampled_from(
        [
            "session",
            "v1",
            "v2",
            "login-request",
            "queries",
            "result",
            "abort-request",
            "files",
            "chunks",
            "api",
            "statements",
            "%ff",
            "..",
            "0",
        ]
    ),
    max_size=4,
).map(lambda parts: "/" + "/".join(parts))
REQUESTS = st.one_of(
    st.tuples(st.just("POST"), st.just("/queries/v1/query-request"), QUERIES),
    st.tuples(st.just("POST"), st.just("/api/v2/statements"), API_QUERIES),
    st.tuples(st.just("POST"), st.sampled_from(["/queries/v1/query-request", "/session/v1/login-request"]), JSON),
    st.tuples(st.sampled_from(["GET", "POST", "PUT", "DELETE"]), PATHS, JSON),
)
LINES = st.sampled_from(
    [
        b"POST /session/v1/login-request HTTP/1.1",
        b"GET // HTTP/1.0",
        b"Host: localhost",
        b"Host: [",
        b"Content-Length: 2",
        b"Content-Length: -1",
        b"Transfer-Encoding: chunked",
        b"Content-Encoding: gzip",
        b"Expect: 100-continue",
        b"",
    ]
)


@contextmanager
def signed_in(server):
    with Raw(server) as client:
        client.sign_in()
        client.rows("create temporary table t (a text)")
        yield client


@pytest.fixture(scope="module")
def client(server):
    with signed_in(server) as client:
        yield client


@settings(max_examples=100)
@given(request=REQUESTS, packed=st.booleans(), damage=st.none() | st.tuples(st.integers(0, 99), st.binary(max_size=2)))
def test_requests(client, request, packed, damage):
    method, path, fields = request
    body, headers = json.dumps(fields).encode(), {"authorization": "Bearer a.b.c"} if path.startswith("/api") else {}
    if packed:
        body, headers["content_encoding"] = gzip.compress(body, mtime=0), "gzip"
    if damage:
        body = body[: damage[0]] + damage[1] + body[damage[0] + 1 :]
    response = client.send(method, path, body, **headers)
    assert response.status < 500
    assert response.json["code"] != "000603"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(LINES | st.binary(max_size=8), max_size=8))
def test_any_bytes(server, caplog, lines):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection, suppress(ConnectionError):
        connection.sendall(b"\r\n".join(lines))
        connection.shutdown(socket.SHUT_WR)
        while connection.recv(65536):
            pass
    assert not caplog.records
