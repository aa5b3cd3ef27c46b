"""A file loads once: across sessions, restarts and pipes."""

import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from snowpond import Error, Snowpond
from snowpond.engine.features.loading.copying import loader, statement
from snowpond.engine.features.loading.copying.loader import load_files
from snowpond.scheduler import folder_watcher


def test_simultaneous_copies_load_each_file_once(dock):
    for n in range(5):
        dock.drop(f"{n}.csv", f"{n}\n")
    dock.sql("CREATE TABLE t (n INT)")

    def copy(in_transaction):
        with psycopg.connect(dock.url, autocommit=not in_transaction) as connection:
            connection.execute("COPY INTO t FROM @inbox")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(copy, [True, False] * 2))
    assert dock.sql("SELECT n FROM t ORDER BY n") == [(n,) for n in range(5)]


def test_a_restart_keeps_staged_files_and_what_was_loaded(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "a.csv").write_text("1\n")
    with Snowpond(data=tmp_path / "store", allow_paths=[folder]) as pond:
        pond.sql(f"""
            CREATE TABLE t (n INT);
            CREATE STAGE own FILE_FORMAT = (NULL_IF = ('x')) COPY_OPTIONS = (ON_ERROR = CONTINUE);
            CREATE STAGE inbox URL = 'file://{folder}/';
            CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox;
            PUT file://{folder}/a.csv @own;
            COPY INTO t FROM @own
        """)
        (folder / "b.csv").write_text("2\n")
        pond.advance("1 second")
    (folder / "c.csv").write_text("3\n")
    (tmp_path / "store").rename(tmp_path / "moved")
    with Snowpond(data=tmp_path / "moved", allow_paths=[folder]) as pond:
        assert pond.sql("SELECT $1 FROM @own") == [("1",)]
        pond.sql("COPY INTO t FROM @own")
        pond.advance("1 second")
        assert pond.sql("SELECT n FROM t ORDER BY n") == [(1,), (2,), (3,)]
        pond.sql("DROP STAGE own")
        assert list((tmp_path / "moved").rglob("*.gz")) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file is open")
def test_a_pipe_waits_for_a_file_that_is_still_open(dock):
    dock.sql("CREATE TABLE t (n INT); CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox")
    with dock.drop("slow.csv", "").open("w", buffering=1) as file:
        file.write("1\n")
        dock.advance("1 minute")
        file.write("2\n")
    dock.advance("1 minute")
    assert dock.sql("SELECT n FROM t ORDER BY n") == [(1,), (2,)]


def test_a_pipe_follows_a_folder_that_is_made_anew(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_watcher, "QUIET_SECONDS", 0.1)
    folder = tmp_path / "not" / "yet"
    with Snowpond(clock=None, allow_paths=[tmp_path]) as pond:
        pond.sql(f"""
            CREATE TABLE t (n INT);
            CREATE STAGE inbox URL = 'file://{folder}/';
            CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox
        """)
        for n in (1, 2, 3):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            (tmp_path / "draft").write_text(f"{n}\n")
            (tmp_path / "draft").rename(folder / f"{n}.csv")
            while pond.sql("SELECT MAX(n) FROM t") != [(n,)]:
                time.sleep(0.05)
        assert pond.sql("SELECT SUM(n) FROM t") == [(6,)]


def test_a_restored_backup_and_a_chmod_load_nothing_again(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "early.csv").write_text("1\n")
    state = "SELECT (SELECT SUM(n) FROM t), (SELECT COUNT(*) FROM arrivals), MAX(last_modified) FROM DIRECTORY(@own)"
    go_on = "COPY INTO t FROM @own; COPY INTO t FROM @inbox/late; ALTER STAGE own REFRESH"
    with Snowpond(data=tmp_path / "store", allow_paths=[folder]) as pond:
        pond.sql(f"""
            CREATE TABLE t (n INT);
            CREATE STAGE inbox URL = 'file://{folder}/';
            ALTER ACCOUNT SET MAX_DATA_EXTENSION_TIME_IN_DAYS = 90;
            CREATE STAGE own DIRECTORY = (ENABLE = TRUE);
            PUT file://{folder}/early.csv @own;
            ALTER STAGE own REFRESH;
            CREATE STREAM arrivals ON STAGE own;
            CREATE PIPE outer_feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox;
            CREATE PIPE inner_feed AUTO_INGEST = TRUE AS COPY INTO t FROM @own
        """)
        (folder / "late.csv").write_text("10\n")
        pond.sql(go_on)
        pond.advance("70 days")
        before = pond.sql(state)
        assert before[0][:2] == (21, 0)
        for file in (*folder.iterdir(), *(tmp_path / "store").rglob("*.gz")):
            file.chmod(0o600)
        pond.advance("1 minute")
        assert pond.sql(f"{go_on}; {state}") == before
    shutil.copytree(tmp_path / "store", tmp_path / "restored", copy_function=shutil.copy)
    shutil.copytree(folder.rename(tmp_path / "saved"), folder, copy_function=shutil.copy)
    with Snowpond(data=tmp_path / "restored", allow_paths=[folder]) as pond:
        pond.advance("1 minute")
        assert pond.sql(f"{go_on}; {state}") == before


def test_a_pipe_takes_a_rewritten_file_only_if_its_name_was_free_at_the_time(dock):
    dock.drop("early.csv", "1\n")
    dock.sql("CREATE TABLE t (n INT); CREATE PIPE feed AUTO_INGEST = TRUE AS COPY INTO t FROM @inbox")
    for content, wait, total in ("10", "1 day", 10), ("200", "20 days", 10), ("3000", "1 day", 3010):
        dock.drop("daily.csv", content)
        dock.advance(wait)
        dock.advance("1 minute")
        assert dock.sql("SELECT SUM(n) FROM t") == [(total,)]
    dock.drop("early.csv", "1\n")
    dock.advance("1 minute")
    assert dock.sql("SELECT SUM(n) FROM t") == [(3011,)]


def test_a_file_that_is_replaced_during_its_load_is_not_loaded_twice(dock, monkeypatch):
    dock.drop("a.csv", "1\n")
    with monkeypatch.context() as patch:
        patch.setattr(statement, "load_files", lambda *a, **k: dock.drop("a.csv", "22\n") and load_files(*a, **k))
        with pytest.raises(Error, match=r"a\.csv' changed while it was being read"):
            dock.sql("CREATE TABLE t (n INT); COPY INTO t FROM @inbox")
    assert dock.sql("COPY INTO t FROM @inbox; SELECT n FROM t") == [(22,)]


@pytest.mark.parametrize("opening", ["SELECT 1", "BEGIN"])
def test_a_file_that_is_replaced_just_before_the_write_loads_nothing(dock, monkeypatch, opening):
    write = loader.write
    dock.drop("a.csv", "1\n")
    dock.sql(f"CREATE TABLE t (n INT); {opening}")
    monkeypatch.setattr(loader, "write", lambda *a, **k: dock.drop("a.csv", "22\n") and write(*a, **k))
    with pytest.raises(Error, match="changed while it was being read"):
        dock.sql("COPY INTO t FROM @inbox")
    assert dock.sql("COMMIT; SELECT n FROM t") == []
