"""Clients that send too much, stall or vanish, and a server that stops."""

import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from snowpond.engine.duck.database import Cursor
from support.wire import ENDLESS, Raw, connect, is_running, listening, message, query, startup, until

HUGE = f"select '{'x' * 100}' from table(generator(rowcount => 1000000000))"
LOCKING = "create table t (a int); insert into t values (1); begin; update t set a = 2"


def assert_rolled_back(server):
    with connect(server) as other:
        other.execute("update t set a = a + 10")
        assert other.execute("select a from t").fetchall() == [(11,)]
    until(lambda: not server.handlers and not server.engine.sessions)


@pytest.mark.parametrize(
    ("data", "state"),
    [(b"Q\x80\0\0\0", "54000"), (b"Q\x7f\xff\xff\xff", "54000"), (b"Q\0\0\0\1", "08P01"), (message("?"), "08P01")],
)
def test_broken_framing_ends_the_connection(raw, data, state):
    assert (raw.exchange(data), raw.states) == ("E", [state])


@pytest.mark.parametrize(
    ("data", "state"),
    [
        (struct.pack("!i", 20_000), "54000"),
        (startup(2 << 16), "0A000"),
        (startup(user=""), "28000"),
        (message("", b"\0"), "08P01"),
    ],
)
def test_a_bad_start_is_refused(server, data, state):
    with Raw(server, sign_in=False) as raw:
        assert (raw.exchange(data), raw.states) == ("E", [state])


def test_invalid_utf8_fails_alone(raw):
    assert (raw.exchange(message("Q", b"select '\xc3\x28'\0")), raw.states) == ("EZ", ["22021"])


def test_a_truncated_message_is_never_run(raw, db):
    db.execute("create table t (a int); insert into t values (1)")
    raw.socket.sendall(query("delete from t where a = 2")[:-13])
    raw.socket.shutdown(socket.SHUT_WR)
    assert raw.exchange() == ""
    assert db.execute("select a from t").fetchall() == [(1,)]


def test_deep_nesting_fails_alone(db):
    with pytest.raises(psycopg.errors.StatementTooComplex):
        db.execute(f"select {'(' * 10_000}1{')' * 10_000}")
    assert db.execute(f"select {'(' * 20}1{')' * 20}").fetchone() == (1,)


def test_signing_in_has_a_deadline():
    with listening({"sign_in_seconds": 0.05}) as server, Raw(server, sign_in=False) as raw:
        assert raw.exchange(startup()[:9]) == "E"
        assert b"too long to sign in" in raw.bodies["E"]


def test_connections_past_the_limit_are_told_so():
    with listening({"connections": 2}) as server, connect(server):
        with connect(server), pytest.raises(psycopg.OperationalError, match="Too many connections"):
            connect(server)
        until(lambda: len(server.handlers) == 1)
        connect(server).close()


def test_a_hundred_connections_at_once(server):
    together = threading.Barrier(100, timeout=60)

    def ask(number):
        with connect(server) as connection:
            together.wait()
            return connection.execute("select %s", [number]).fetchone()[0]

    with ThreadPoolExecutor(100) as pool:
        assert list(pool.map(ask, range(100))) == list(range(100))


@pytest.mark.parametrize(
    "last_words", [b"", query(ENDLESS), query(HUGE), query("copy t from stdin") + message("d", b"5\n")]
)
def test_a_client_that_vanishes_frees_its_locks_and_thread(server, raw, last_words):
    raw.exchange(query(LOCKING))
    raw.socket.sendall(last_words)
    raw.close()
    assert_rolled_back(server)


@pytest.mark.parametrize("last_words", [b"", query("select 1")[:7], query(HUGE), query("copy t from stdin")])
def test_a_client_that_stalls_frees_its_locks_and_thread(last_words):
    with listening({"stall_seconds": 0.2, "idle_transaction_seconds": 0.3}) as server, Raw(server) as raw:
        raw.exchange(query(LOCKING), last_words)
        assert_rolled_back(server)


def test_a_client_may_idle_outside_a_transaction_but_can_limit_itself_inside_one():
    with listening({"stall_seconds": 0.05}) as server, Raw(server) as idle, Raw(server) as raw:
        raw.exchange(query("set idle_in_transaction_session_timeout = 200; begin"))
        assert (raw.exchange(), raw.states) == ("E", ["25P03"])
        assert idle.exchange(query("select 1")) == "TDCZ"


def test_a_reader_that_pauses_holds_up_no_one(raw, db):
    raw.exchange(query(HUGE), last="D")
    db.execute("create table t (a int); insert into t values (1)")
    assert db.execute("select a from t").fetchall() == [(1,)]


def test_a_cancel_needs_the_right_key_and_spares_the_connection(server):
    def cancel(key):
        with Raw(server, sign_in=False) as other:
            assert other.exchange(message("", struct.pack("!i", 80877102) + key)) == ""

    with Raw(server, sign_in=False) as raw:
        raw.exchange(startup())
        key = raw.bodies["K"]
        cancel(key)  # nothing is running, so it has no effect
        raw.socket.sendall(query(ENDLESS))
        until(lambda: is_running(server))
        cancel(key[:4] + bytes(byte ^ 1 for byte in key[4:]))
        assert not any(session.cancelled.is_set() for session in server.engine.sessions.values())
        cancel(key)
        assert (raw.exchange(), raw.states) == ("EZ", ["57014"])
        assert raw.exchange(query("select 1")) == "TDCZ"


def test_closing_the_server_ends_every_connection():
    before = set(threading.enumerate())
    with listening() as server:
        idle, busy, stalled, unsigned = Raw(server), Raw(server), Raw(server), Raw(server, sign_in=False)
        stalled.exchange(query(HUGE), last="D")
        busy.socket.sendall(query(ENDLESS))
        until(lambda: is_running(server))
    assert set(threading.enumerate()) <= before
    assert (idle.exchange(), idle.states) == ("E", ["57P01"])
    for each in (idle, busy, stalled, unsigned):
        each.close()


def test_a_cursor_that_is_being_interrupted_does_not_pass_to_another_session(server, monkeypatch):
    is_interrupting, is_released, found_released = threading.Event(), threading.Event(), []

    def interrupt_late(cursor):
        is_interrupting.set()
        found_released.append(is_released.wait(0.1))

    monkeypatch.setattr(Cursor, "interrupt", interrupt_late)
    with server.engine.connect() as session:
        canceller = threading.Thread(target=session.cancel)
        with session.cancel_scope(), session.cursor():
            canceller.start()
            is_interrupting.wait()
        is_released.set()
        canceller.join()
    assert found_released == [False]
