"""Statements that are submitted, polled and cancelled, several at once in one session."""

import time
from uuid import uuid4

import pytest

from snowpond.engine.api import Engine, SharedSession, SqlError
from snowpond.engine.base.settings import Settings
from snowpond.engine.duck.database import Cursor

ENDLESS = "SELECT SUM(SEQ8()) FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000))"


@pytest.fixture(scope="module")
def engine():
    with Engine(Settings()) as engine:
        yield engine


@pytest.fixture
def shared(engine):
    shared = SharedSession(engine.connect())
    run(shared, "CREATE OR REPLACE TABLE t AS SELECT 1::INT n")
    yield shared
    shared.close()


def submit(shared, text, parameters=None):
    query_id = str(uuid4())
    handle = shared.submit(lambda branch: list(branch.execute(text, query_id=query_id).rows()), text, parameters or {})
    handle.query_id = query_id
    return handle


def run(shared, *texts, **options):
    return [submit(shared, text, **options).result() for text in texts][-1]


def started(engine, handle):
    deadline = time.monotonic() + 20
    while not any(each.running.id == handle.query_id for each in list(engine.sessions.values())):
        assert time.monotonic() < deadline
        handle.wait(0.005)
    return handle


def test_a_running_statement_does_not_block_its_session_and_is_cancelled_alone(engine, shared):
    first, second = started(engine, submit(shared, ENDLESS)), started(engine, submit(shared, ENDLESS))
    assert run(shared, "CREATE TEMPORARY TABLE own AS SELECT 7 n", "SELECT * FROM own") == [(7,)]
    first.cancel()
    with pytest.raises(SqlError, match="canceled"):
        first.result()
    assert not second.wait(0)
    run(shared, f"SELECT SYSTEM$CANCEL_QUERY('{second.query_id}')")
    with pytest.raises(SqlError, match="canceled"):
        second.result()


def test_a_cancel_that_duckdb_misses_is_repeated(engine, shared, monkeypatch):
    interrupt, missed = Cursor.interrupt, []
    monkeypatch.setattr(Cursor, "interrupt", lambda cursor: interrupt(cursor) if missed else missed.append(cursor))
    handle = started(engine, submit(shared, ENDLESS))
    handle.cancel()
    assert handle.wait(20)


def test_a_cancel_reaches_work_that_has_not_begun_and_none_that_follows(engine):
    with engine.connect() as session:
        scope = session.cancel_scope()
        scope.cancel()
        with scope, pytest.raises(SqlError, match="canceled"):
            session.execute("SELECT 1")
        scope.cancel()
        assert list(session.execute("SELECT 1").rows()) == [(1,)]


def test_what_a_statement_sets_is_kept_and_a_slow_one_does_not_undo_it(engine, shared):
    slow = started(engine, submit(shared, ENDLESS))
    run(shared, "SET x = 3", "SET y = 4", "UNSET y", "ALTER SESSION SET QUERY_TAG = 'kept'", "USE ROLE loader")
    run(shared, "CREATE OR REPLACE SCHEMA elsewhere")
    slow.cancel()
    slow.wait()
    assert run(shared, "SELECT $x, CURRENT_ROLE(), CURRENT_SCHEMA()") == [(3, "LOADER", "ELSEWHERE")]
    assert (shared.session.parameters["QUERY_TAG"], set(shared.session.variables)) == ("kept", {"X"})
    assert run(shared, "SELECT 41 + 1", "SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))") == [(42,)]


def test_a_parameter_can_hold_for_one_statement(shared):
    hour = "SELECT HOUR('2020-01-01 00:00 +00:00'::TIMESTAMP_LTZ)"
    assert run(shared, hour, parameters={"TIMEZONE": "Asia/Tokyo"}) == [(9,)]
    assert run(shared, hour) == [(0,)]


@pytest.mark.parametrize("opening", ["BEGIN", "ALTER SESSION SET AUTOCOMMIT = FALSE"])
@pytest.mark.parametrize(("ending", "total"), [("COMMIT", 9), ("ROLLBACK", 1)])
def test_concurrent_statements_are_in_one_transaction(engine, shared, opening, ending, total):
    run(shared, opening)
    for handle in [submit(shared, "UPDATE t SET n = n + 1") for _ in range(8)]:
        handle.result()
    with engine.connect() as other:
        assert (run(shared, "SELECT n FROM t"), list(other.execute("SELECT n FROM t").rows())) == ([(9,)], [(1,)])
        run(shared, ending)
        assert list(other.execute("SELECT n FROM t").rows()) == [(total,)]


def test_a_statement_that_waits_for_the_transaction_can_be_cancelled(engine, shared):
    run(shared, "BEGIN", "INSERT INTO t VALUES (2)")
    slow, waiting = started(engine, submit(shared, ENDLESS)), submit(shared, "INSERT INTO t VALUES (3)")
    for handle in (waiting, slow):
        handle.cancel()
        with pytest.raises(SqlError, match="canceled"):
            handle.result()
    assert run(shared, "COMMIT", "SELECT SUM(n) FROM t") == [(3,)]


def test_statements_that_want_one_lock_are_in_no_deadlock(shared):
    for handle in [submit(shared, "UPDATE t SET n = n + 1") for _ in range(8)]:
        handle.result()
    assert run(shared, "SELECT n FROM t") == [(9,)]


def test_closing_cancels_rolls_back_and_drops_temporary_objects(engine, shared):
    run(shared, "CREATE TEMPORARY TABLE own (n INT)", "BEGIN", "DELETE FROM t")
    slow = started(engine, submit(shared, ENDLESS))
    shared.close()
    with pytest.raises(SqlError, match="canceled"):
        slow.result()
    with pytest.raises(SqlError, match="closed"):
        submit(shared, "SELECT 1")
    assert (engine.sessions, engine.locks.holders()) == ({}, {})
    assert not engine.catalog.has_temporary_objects(shared.session.id)
