"""Another session's DDL, at the worst moment of a statement or a transaction."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import duckdb
import psycopg
import pytest

from snowpond import Error
from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.catalog.indexes import Indexes
from snowpond.engine.features.ddl.tables import copying
from snowpond.engine.features.dynamic_tables.refresh import TableRefresh
from snowpond.engine.features.postgres.portal import Portal
from snowpond.engine.runtime.plans import Plan
from snowpond.engine.runtime.transaction import Transaction
from snowpond.engine.storage.layout_changes import LayoutChanges
from snowpond.proxy.postgres.protocol import backend

DROP_COLUMN = "ALTER TABLE t DROP COLUMN m"
FAILS_LATE = "SELECT IFF(SEQ4() < 500000, 1, 10)::NUMBER(1) FROM TABLE(GENERATOR(ROWCOUNT => 600000))"


@pytest.fixture
def other(snowpond):
    snowpond.sql("""
        CREATE TABLE t (n INT, m INT);
        CREATE TABLE sink (n INT);
        CREATE STREAM s ON TABLE t;
        INSERT INTO t VALUES (1, 2)""")
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def interpose(other, monkeypatch):
    """The other session runs `text` before the next call of a method: by default, between binding and running."""

    def arrange(text, owner=Plan, name="arguments"):
        method = getattr(owner, name)

        def preceded(*arguments, **keywords):
            monkeypatch.setattr(owner, name, method)
            other.execute(text)
            return method(*arguments, **keywords)

        monkeypatch.setattr(owner, name, preceded)

    return arrange


@pytest.mark.parametrize(
    "text",
    [
        "SELECT * FROM t",
        "INSERT INTO sink SELECT n FROM s; SELECT * FROM sink",
        "CREATE TABLE copied AS SELECT * FROM t; SELECT * FROM copied",
        "INSERT ALL INTO sink VALUES (n) SELECT * FROM t; SELECT * FROM sink",
    ],
)
def test_a_statement_is_bound_again_if_a_column_goes(snowpond, interpose, text):
    interpose(DROP_COLUMN)
    assert snowpond.sql(text) == [(1,)]


def test_a_query_is_bound_again_if_a_column_is_widened(snowpond, interpose):
    interpose("UPDATE t SET n = 1e30")
    assert snowpond.sql("SELECT n FROM t") == [(10**30,)]


def test_a_reader_waits_for_the_catalog_to_show_what_duckdb_already_does(snowpond, other, monkeypatch):
    install, happened_since, is_committed, has_failed = Indexes.install, LayoutChanges.happened_since, Event(), Event()

    def install_late(*arguments):
        is_committed.set()
        has_failed.wait(10)
        install(*arguments)

    def note_failure(*arguments, **keywords):
        has_failed.set()
        return happened_since(*arguments, **keywords)

    snowpond.sql("SELECT * FROM t")
    monkeypatch.setattr(Indexes, "install", install_late)
    monkeypatch.setattr(LayoutChanges, "happened_since", note_failure)
    with ThreadPoolExecutor() as pool:
        pool.submit(other.execute, DROP_COLUMN)
        is_committed.wait()
        assert snowpond.sql("SELECT * FROM t") == [(1,)]


def test_only_the_statement_that_failed_is_run_again_and_not_its_block(snowpond, interpose):
    interpose(DROP_COLUMN)
    with pytest.raises(Error, match="out of range"):
        snowpond.sql("BEGIN INSERT INTO sink SELECT n FROM s; INSERT INTO sink VALUES (5); SELECT 1000::NUMBER(1); END")
    assert snowpond.sql("SELECT * FROM sink ORDER BY n") == [(1,), (5,)]


def test_a_failed_commit_is_not_run_again_to_succeed_on_nothing(snowpond, other, monkeypatch):
    def fail(transaction):
        if not transaction.staged:
            return
        other.execute("ALTER TABLE t DROP COLUMN IF EXISTS m")
        raise SqlError("Changes were lost", Condition.DISK_FULL) from duckdb.CatalogException("No such table")

    snowpond.sql("BEGIN; INSERT INTO sink VALUES (1)")
    monkeypatch.setattr(Transaction, "apply", fail)
    with pytest.raises(Error, match="were lost"):
        snowpond.sql("COMMIT")


def test_a_cursor_that_failed_is_not_moved_again(snowpond, interpose):
    ballast = ", ".join(["SEQ8()"] * 12)  # DuckDB computes 10 MiB ahead, and must not meet the fault in DECLARE
    snowpond.sql(f"BEGIN; DECLARE late CURSOR FOR {FAILS_LATE.replace('SELECT', f'SELECT {ballast},')}")
    interpose(DROP_COLUMN, Portal, "take")
    with pytest.raises(Error, match="out of"):
        snowpond.sql("MOVE ALL IN late")


def test_rows_that_were_copied_out_are_not_sent_again(snowpond, interpose):
    interpose(DROP_COLUMN, backend, "copy_response")
    with (
        psycopg.connect(snowpond.url, autocommit=True) as connection,
        pytest.raises(psycopg.errors.NumericValueOutOfRange),
        connection.cursor().copy(f"COPY ({FAILS_LATE}) TO STDOUT") as copy,
    ):
        list(copy)


def test_a_consumer_goes_on_to_the_stream_that_replaced_its_own(snowpond, interpose):
    interpose("CREATE OR REPLACE STREAM s ON TABLE t; INSERT INTO t VALUES (7, 8)", Transaction, "lock")
    assert snowpond.sql("INSERT INTO sink SELECT n FROM s; SELECT * FROM sink") == [(7,)]


def test_a_dropped_sequence_is_named_as_the_cause(snowpond, interpose):
    snowpond.sql("CREATE SEQUENCE ids")
    interpose("DROP SEQUENCE ids")
    with pytest.raises(Error, match="A sequence was dropped"):
        snowpond.sql("SELECT ids.NEXTVAL")


@pytest.mark.parametrize(("change", "row"), [(DROP_COLUMN, (1,)), ("ALTER TABLE t ADD COLUMN k INT", (1, 2, None))])
def test_a_refresh_says_that_its_input_changed_and_the_next_succeeds(snowpond, interpose, change, row):
    snowpond.sql("""
        CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = compute_wh AS SELECT * FROM t;
        UPDATE t SET n = 1""")
    interpose(change, TableRefresh, "run")
    with pytest.raises(Error, match="changed during the refresh"):
        snowpond.sql("ALTER DYNAMIC TABLE d REFRESH")
    assert snowpond.sql("ALTER DYNAMIC TABLE d REFRESH; SELECT * FROM d") == [row]


@pytest.mark.parametrize("then", ["SELECT 1", "SELECT SYSTEM$ADVANCE_CLOCK('2 hours')"])
def test_the_clone_of_a_schema_has_a_transaction_whole_or_not_at_all(snowpond, interpose, then):
    snowpond.sql("INSERT INTO sink VALUES (1); ALTER SCHEMA public SET DATA_RETENTION_TIME_IN_DAYS = 0")
    interpose(f"BEGIN; UPDATE t SET n = 2; UPDATE sink SET n = 2; COMMIT; {then}", copying, "_redirected")
    snowpond.sql("CREATE SCHEMA twin CLONE public")
    assert snowpond.sql("SELECT t.n - sink.n FROM twin.t, twin.sink") == [(0,)]


@pytest.mark.parametrize(
    ("change", "rows"),
    [
        ("ALTER n SET NOT NULL", []),
        ("ALTER m SET DATA TYPE NUMBER(2, 0)", []),
        ("ADD COLUMN k INT NOT NULL", []),
        ("ADD COLUMN k INT AS (m + 1)", []),
        ("ADD COLUMN k INT AUTOINCREMENT", []),
        ("ALTER m SET NOT NULL", [(None, 100)]),
        ("ALTER m SET DATA TYPE NUMBER(3, 0)", [(None, 100)]),
        ("ADD COLUMN k INT NOT NULL DEFAULT 4", [(None, 100, 4)]),
    ],
)
def test_uncommitted_rows_commit_only_if_they_fit_the_altered_table(snowpond, other, change, rows):
    snowpond.sql("DELETE FROM t; BEGIN; INSERT INTO t VALUES (NULL, 100)")
    other.execute(f"ALTER TABLE t {change}")
    if rows:
        snowpond.sql("COMMIT")
    else:
        with pytest.raises(Error, match="do not fit"):
            snowpond.sql("COMMIT")
    assert snowpond.sql("SELECT * FROM t") == rows
