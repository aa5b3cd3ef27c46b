"""Whatever bytes come, the answer is a result or an error with a SQLSTATE, and never an internal one."""

from contextlib import suppress
from socket import SHUT_WR

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond.engine.base.errors import SqlError
from snowpond.engine.features.postgres.statements.copy_options import CopyFormat
from snowpond.engine.features.postgres.values.parameters import INPUTS
from snowpond.proxy.postgres.copying import reading
from snowpond.proxy.postgres.protocol import frontend
from support import wire
from support.wire import SYNC, bind, describe, execute, message, parse, query

STATEMENTS = ["select $1", "select a from t", "insert into t values ($1)", "begin", "copy t from stdin", "fetch p", ""]
NAMES = st.sampled_from(["", "p"])
VALUES = st.none() | st.binary(max_size=24) | st.text('0123456789-+.:e {},"\\xTnaif', max_size=24).map(str.encode)
OIDS = st.sampled_from([0, *INPUTS, *(each.array_oid for each in INPUTS.values())])
MESSAGES = st.one_of(
    st.builds(parse, st.sampled_from(STATEMENTS), NAMES, st.lists(OIDS, max_size=1)),
    st.builds(lambda values, s, p: bind(*values, statement=s, portal=p), st.lists(VALUES, max_size=1), NAMES, NAMES),
    st.builds(describe, st.sampled_from("SP"), NAMES),
    st.builds(execute, NAMES, st.integers(-1, 2)),
    st.builds(query, st.sampled_from(STATEMENTS)),
    st.builds(message, st.sampled_from("QPBDECHFdcf"), st.binary(max_size=12)),
    st.just(SYNC),
)


@pytest.fixture(scope="module")
def server():
    with wire.listening() as server, wire.connect(server) as db:
        db.execute("create table t (a int)")
        yield server


@given(st.sampled_from([frontend.text, frontend.parse, frontend.bind, frontend.target, frontend.execute]), st.binary())
def test_message_bodies(read, body):
    with suppress(SqlError):
        assert read(body) is not None


@given(st.lists(MESSAGES, max_size=12), st.binary(max_size=6))
def test_conversations(server, messages, tail):
    with wire.Raw(server) as raw, suppress(ConnectionError):
        raw.socket.sendall(b"".join(messages) + tail)
        raw.socket.shutdown(SHUT_WR)
        raw.exchange(last="never")
        assert "XX000" not in raw.states


@settings(max_examples=300)
@given(OIDS, VALUES, st.booleans())
def test_parameters(server, oid, value, binary):
    with wire.Raw(server) as raw:
        assert raw.exchange(parse("select $1", oids=[oid]), bind(value, binary=binary), execute(), SYNC) in (
            "12DCZ",
            "1EZ",
            "12EZ",
        )
        assert "XX000" not in raw.states


@given(st.text('a,\t"\\\r\n.N7é', max_size=30), st.integers(1, 5), st.sampled_from(['"', "\\"]))
def test_copy_data_reads_the_same_however_it_is_cut(text, size, escape):
    def outcome(read, pieces):
        try:
            return list(read(pieces))
        except SqlError as error:
            return error.condition

    data, copy_format = text.encode(), CopyFormat("csv", ",", "", False, '"', escape, *[frozenset()] * 3)
    for read in (
        lambda pieces: reading.text_records(pieces, copy_format),
        lambda pieces: reading.csv_records(pieces, copy_format, [False], [False]),
    ):
        assert outcome(read, [data[at : at + size] for at in range(0, len(data), size)]) == outcome(read, [data])
