"""The order of messages, seen through a bare socket."""

import struct

import pytest

from support.wire import SYNC, Raw, bind, describe, execute, message, parse, query, startup


@pytest.fixture(autouse=True)
def table(db):
    db.execute("create table t (a int not null, b varchar(5)); insert into t values (1, 'x'), (2, 'y'), (3, 'z')")


def count(db):
    return db.execute("select count(*) from t").fetchone()[0]


def test_each_statement_of_a_simple_query_answers(raw):
    script = (
        "insert into t values (4, ';'); select a from t where a > 2; update t set a = 0; delete from t; drop table t"
    )
    assert raw.exchange(query(script)) == "CTDDCCCCZ"
    assert raw.tags == ["INSERT 0 1", "SELECT 2", "UPDATE 4", "DELETE 4", "DROP TABLE"]


def test_a_simple_query_stops_at_an_error_and_keeps_what_came_before(raw, db):
    assert raw.exchange(query("insert into t values (4, ''); select 1 / 0; delete from t")) == "CEZ"
    assert (raw.states, count(db)) == (["22012"], 4)


@pytest.mark.parametrize("text", ["", ";", " -- nothing"])
def test_an_empty_query(raw, text):
    assert raw.exchange(query(text)) == "IZ"
    assert raw.exchange(parse(text), bind(), describe("P"), execute(), SYNC) == "12nIZ"


def test_a_failed_statement_leaves_its_transaction_usable(raw):
    raw.exchange(query("begin; select nope"))
    assert raw.bodies["Z"] == b"T"
    raw.exchange(query("commit"))
    assert raw.bodies["Z"] == b"I"


def test_describing_runs_nothing(raw, db):
    messages = parse("delete from t where a > $1"), describe("S"), bind(b"0"), describe("P"), SYNC
    assert raw.exchange(*messages) == "1tn2nZ"
    assert (raw.bodies["t"], count(db)) == (struct.pack("!hi", 1, 20), 3)


def test_portals_stay_open_side_by_side(raw):
    raw.exchange(query("begin"))
    raw.exchange(parse("select a from t order by a", "s"), *(bind(statement="s", portal=p) for p in "pq"), SYNC)
    assert raw.exchange(execute("p", 2), execute("q", 1), SYNC) == "DDsDsZ"
    assert raw.exchange(execute("q", 5), execute("p", 1), execute("p"), SYNC) == "DDCDCCZ"
    assert raw.rows == ["2", "3", "3"]
    raw.exchange(query("commit"))
    raw.exchange(execute("p"), SYNC)
    assert raw.states == ["34000"]


def test_a_portal_runs_once(raw, db):
    raw.exchange(parse("insert into t values (9, '')"), bind(), execute(), execute(), SYNC)
    assert (raw.tags, raw.states, count(db)) == (["INSERT 0 1"], ["55000"], 4)


def test_after_an_error_all_is_skipped_until_sync(raw, db):
    failing, skipped = ([parse(text), bind(), execute()] for text in ("select 1 / 0", "delete from t"))
    assert raw.exchange(*failing, *skipped, query("delete from t"), SYNC) == "12EZ"
    assert count(db) == 3


def test_a_batch_is_all_or_nothing(raw, db):
    insert = parse("insert into t (a) values ($1)")
    assert raw.exchange(insert, bind(b"4"), execute(), bind(None), execute(), SYNC) == "12C2EZ"
    assert (raw.bodies["Z"], count(db)) == (b"I", 3)
    raw.exchange(insert, bind(b"4"), execute(), bind(b"5"), execute(), SYNC)
    assert (raw.bodies["Z"], count(db)) == (b"I", 5)


def test_flush_answers_without_sync(raw):
    assert raw.exchange(parse("select 1"), describe("S"), message("H"), last="T") == "1tT"


def test_a_dollar_is_a_column_position_only_where_snowflake_means_one(raw, db):
    raw.exchange(parse("select $2 from values (1, 'b')"), bind(), execute(), SYNC)
    assert raw.rows == ["b"]
    raw.exchange(parse("delete from t where a = $1"), bind(), execute(), SYNC)
    assert (raw.states, count(db)) == (["08P01"], 3)


@pytest.mark.parametrize(
    ("messages", "state"),
    [
        ([parse("select 1; select 2")], "42601"),
        ([parse("select * from nope", "s")], "42P01"),
        ([parse("select 1", "s"), parse("select 2", "s")], "42P05"),
        ([parse("select $1", oids=[1186])], "0A000"),
        ([parse("select $70000")], "54000"),
        ([bind(statement="nope")], "26000"),
        ([parse("select $1", oids=[23]), bind(b"x")], "22P02"),
        ([parse("select $1", oids=[1700]), bind(b"1e50")], "22003"),
        ([parse("select $1", oids=[1082]), bind(b"\0", binary=True)], "22P02"),
        ([parse("select $1", oids=[25]), bind(b"\xff")], "22021"),
        ([message("B", b"\0\0\0")], "08P01"),
        ([message("D", b"X\0")], "08P01"),
    ],
)
def test_a_bad_message_fails_alone(raw, messages, state):
    raw.exchange(*messages, SYNC)
    assert raw.states == [state]
    assert raw.exchange(query("select 1")) == "TDCZ"


def test_encryption_is_declined_and_a_newer_protocol_is_negotiated_down(server):
    with Raw(server, sign_in=False) as raw:
        for request in (80877104, 80877103):
            raw.socket.sendall(struct.pack("!ii", 8, request))
            assert raw.socket.recv(1) == b"N"
        codes = raw.exchange(startup(3 << 16 | 2, **{"_pq_.new": "on"}))
        assert (codes[:2], codes[-1]) == ("vR", "Z")
        assert raw.bodies["v"].endswith(b"_pq_.new\0")
