from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psycopg
import pytest

WRITERS, ROWS_EACH = 4, 60


@pytest.mark.parametrize("append_only", [False, True])
@pytest.mark.snowpond(clock=None)
def test_racing_consumers_deliver_each_row_once(snowpond, append_only):
    snowpond.sql(f"""
        CREATE TABLE source (writer INT, n INT);
        CREATE TABLE sink (writer INT, n INT);
        CREATE STREAM news ON TABLE source APPEND_ONLY = {append_only}
    """)
    written = Event()

    def write(writer):
        with psycopg.connect(snowpond.url, autocommit=writer % 2 == 0) as connection:
            for n in range(ROWS_EACH):
                connection.execute("INSERT INTO source VALUES (%s, %s)", (writer, n))
                if n % 3 == 2:
                    connection.commit()

    def consume(in_transactions):
        turns = 0
        with psycopg.connect(snowpond.url, autocommit=not in_transactions) as connection:
            while not written.is_set():
                connection.execute("INSERT INTO sink SELECT writer, n FROM news")
                turns += 1
                connection.commit() if turns % 4 else connection.rollback()

    with ThreadPoolExecutor(WRITERS + 2) as pool:
        consumers = [pool.submit(consume, each) for each in (False, True)]
        try:
            list(pool.map(write, range(WRITERS)))
        finally:
            written.set()
        for consumer in consumers:
            consumer.result()
    assert snowpond.sql("SELECT COUNT(*) > 0 FROM sink") == [(True,)]
    snowpond.sql("INSERT INTO sink SELECT writer, n FROM news")
    expected = [(writer, n) for writer in range(WRITERS) for n in range(ROWS_EACH)]
    assert snowpond.sql("SELECT * FROM sink ORDER BY ALL") == expected


def test_eight_writers_on_one_row_lose_no_update(snowpond):
    snowpond.sql("CREATE TABLE counter AS SELECT 0::INT AS n")

    def count_up(writer):
        with psycopg.connect(snowpond.url, autocommit=writer % 2 == 0) as connection:
            for _ in range(15):
                connection.execute("UPDATE counter SET n = n + 1")
                connection.commit()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count_up, range(8)))
    assert snowpond.sql("SELECT n FROM counter") == [(120,)]


def test_a_deadlock_fails_one_statement_and_the_other_goes_on(snowpond):
    snowpond.sql("CREATE TABLE a AS SELECT 0::INT AS n; CREATE TABLE b AS SELECT 0::INT AS n")
    with psycopg.connect(snowpond.url) as one, psycopg.connect(snowpond.url) as two:
        one.execute("UPDATE a SET n = n + 1")
        two.execute("UPDATE b SET n = n + 1")

        def cross(connection, table):
            try:
                connection.execute(f"UPDATE {table} SET n = n + 1")
            except psycopg.errors.DeadlockDetected:
                return "deadlock"
            finally:
                connection.commit()
            return "done"

        with ThreadPoolExecutor(2) as pool:
            assert sorted(pool.map(cross, (one, two), "ba")) == ["deadlock", "done"]
    assert snowpond.sql("SELECT a.n + b.n FROM a, b") == [(3,)]


def test_a_lost_connection_frees_its_locks_and_leaves_the_stream_unread(snowpond):
    snowpond.sql("CREATE TABLE t (n INT); CREATE STREAM s ON TABLE t; INSERT INTO t VALUES (1)")
    connection = psycopg.connect(snowpond.url)
    connection.execute("UPDATE t SET n = (SELECT MAX(n) + 10 FROM s)")
    connection.close()
    snowpond.sql("UPDATE t SET n = (SELECT MAX(n) + 1 FROM s)")
    assert snowpond.sql("SELECT n FROM t") == [(2,)]
