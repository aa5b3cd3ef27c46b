"""What DuckDB does to a small statement while another has used up the memory. Each fault is made at a chosen moment."""

import duckdb
import psycopg
import pytest

from snowpond import Error, Snowpond
from snowpond.engine.duck.database import Cursor, DuckDatabase

NO_MEMORY = duckdb.OutOfMemoryException("Out of Memory Error: failed to allocate data of size 2.0 KiB")
SELF_INTERRUPTED = duckdb.InterruptException("INTERRUPT Error: Interrupted!")
BROKEN = duckdb.FatalException("FATAL Error: Failed to flush table during commit: could not allocate block")


@pytest.fixture
def pond(tmp_path):
    with Snowpond(data=tmp_path) as opened, psycopg.connect(opened.url):
        opened.sql("CREATE TABLE t (n INT); INSERT INTO t VALUES (1)")
        yield opened


@pytest.fixture
def fail(monkeypatch):
    """The next `times` statements of DuckDB's that start with `words` fail, before or after they take effect."""

    def arrange(words, error=NO_MEMORY, *, takes_effect=False, times=1):
        run, remaining = Cursor.run, [error] * times

        def failing(cursor, statement, arguments=None):
            text = statement if isinstance(statement, str) else statement.sql()
            if not (remaining and text.startswith(words)):
                return run(cursor, statement, arguments)
            if takes_effect:
                run(cursor, statement, arguments)
            raise cursor._explain(remaining.pop(), text) from error

        monkeypatch.setattr(Cursor, "run", failing)
        return remaining

    return arrange


@pytest.mark.parametrize("error", [NO_MEMORY, SELF_INTERRUPTED, BROKEN], ids=["no memory", "interrupted", "broken"])
@pytest.mark.parametrize("takes_effect", [False, True])
def test_a_write_whose_commit_raises_happens_once(pond, fail, error, takes_effect):
    remaining = fail("COMMIT", error, takes_effect=takes_effect)
    pond.sql("UPDATE t SET n = n + 1")
    assert (remaining, pond.sql("SELECT n FROM t")) == ([], [(2,)])


@pytest.mark.parametrize("words", ["INSERT INTO staging", "INSERT INTO t", "DROP TABLE"])
def test_transactions_wait_for_memory(pond, fail, words):
    remaining = fail(words)
    pond.sql("BEGIN; INSERT INTO t VALUES (2); COMMIT; BEGIN; INSERT INTO t VALUES (3); COMMIT")
    assert (remaining, pond.sql("SELECT n FROM t ORDER BY n")) == ([], [(1,), (2,), (3,)])


def test_waiting_ends(pond, fail, monkeypatch):
    monkeypatch.setattr("snowpond.engine.runtime.retries._PAUSES_FOR_MEMORY", (0, 0))
    fail("INSERT INTO t", times=3)
    with pytest.raises(Error, match="--memory-limit"):
        pond.sql("INSERT INTO t VALUES (2)")
    assert pond.sql("SELECT n FROM t") == [(1,)]


def test_a_row_with_the_mark_of_a_delete_that_never_ended_can_be_changed(pond, monkeypatch):
    cursor, databases = DuckDatabase.cursor, []
    monkeypatch.setattr(DuckDatabase, "cursor", lambda self, *zone: databases.append(self) or cursor(self, *zone))
    pond.sql("SELECT n FROM t")
    with cursor(databases[0]) as stuck:
        [(table,)] = stuck.run(
            "SELECT table_name FROM duckdb_tables() WHERE table_name LIKE 't%' AND estimated_size > 0"
        )
        stuck.run(f"BEGIN; DELETE FROM {table}")
        pond.sql("UPDATE t SET n = 2")
        stuck.run("ROLLBACK")
    assert pond.sql("SELECT n FROM t") == [(2,)]
