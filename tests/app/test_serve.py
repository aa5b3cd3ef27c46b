import os
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import duckdb
import psycopg
import pytest

from support.programs import SNOWPOND, ServerProcess, run_snowpond

ENDLESS = "SELECT MAX(HASH(SEQ8())) FROM TABLE(GENERATOR(ROWCOUNT => 1000000000000))"


def rows(server, text, **options):
    with psycopg.connect(server.url, autocommit=True, **options) as connection:
        return connection.execute(text).fetchall()


def test_help_and_version():
    assert run_snowpond("--version").stdout.startswith("snowpond 0.")
    assert {"serve", "run"} <= set(run_snowpond("--help").stdout.split())


def test_the_ready_line_says_where_the_data_is_and_each_run_is_logged():
    with ServerProcess() as server:
        assert "in memory" in server.ready_line
        rows(server, "SELECT 1; CREATE TASK greet AS SELECT 1; EXECUTE TASK greet")
        assert "GREET SUCCEEDED" in server.log


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly_during_long_work(number):
    with ServerProcess() as server, ThreadPoolExecutor() as pool:
        rows(server, f"SELECT 1; CREATE TASK busy AS {ENDLESS}")
        work = [pool.submit(rows, server, text) for text in (ENDLESS, "EXECUTE TASK busy")]
        while not rows(server, "SELECT 1 FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY()) WHERE state = 'EXECUTING'"):
            pass
        server.process.send_signal(number)
        assert server.process.wait(5) == 0
        assert all(isinstance(each.exception(), psycopg.Error) for each in work)
        assert "Traceback" not in server.log


def test_ctrl_c_during_the_first_imports_prints_nothing():
    program = """
import signal, sys
from snowpond.__main__ import main
sys.addaudithook(lambda event, details: event == "import" and details[0] == "click" and signal.raise_signal(2))
signal.signal(signal.SIGINT, signal.default_int_handler)
main()"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr) == (130, "")


def test_a_signal_stops_a_long_init(tmp_path):
    script = tmp_path / "init.sql"
    script.write_text(f"USE WAREHOUSE new_one; {ENDLESS}")
    with subprocess.Popen(
        [*SNOWPOND, "serve", "--port=0", "--init", script], stderr=subprocess.PIPE, text=True
    ) as server:
        assert "On Snowflake" in server.stderr.readline()
        time.sleep(0.2)  # into the query, where a lost interrupt would matter
        server.terminate()
        assert server.wait(5) == 1


def test_a_port_in_use_gets_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        ended = run_snowpond("serve", "--port", port)
    assert ended.returncode == 1
    assert ended.stderr.count("\n") == 1
    assert f"{port}: Address already in use" in ended.stderr


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--host", "0.0.0.0"], "needs --password"),
        (["--tls-cert", __file__], "go together"),
        (["--clock", "noon"], "ISO 8601"),
        (["--map-url", "bucket=."], "s3://bucket=DIR"),
        (["--map-url", "s3://bucket=nowhere"], "does not exist"),
        (["--memory-limit", "plenty"], "such as 500MB"),
    ],
)
def test_a_wrong_call_exits_with_2(flags, complaint):
    ended = run_snowpond("serve", *flags)
    assert (ended.returncode, complaint in ended.stderr) == (2, True)


def test_flags_come_from_the_environment():
    given = {"SNOWPOND_PASSWORD": "tarn", "SNOWPOND_CLOCK": "2031-02-03", "SNOWPOND_CLIENT_STYLE": "snowflake"}
    with ServerProcess(env=os.environ | given) as server:
        assert rows(server, "SELECT CURRENT_DATE()::TEXT, CURRENT_SCHEMA()", password="tarn") == [
            ("2031-02-03", "PUBLIC")
        ]
        with pytest.raises(psycopg.OperationalError, match="password"):
            rows(server, "SELECT 1", password="mere")


def test_a_store_in_use_or_of_a_newer_format_is_refused(tmp_path):
    with ServerProcess("--data", tmp_path):
        second = run_snowpond("serve", "--port=0", "--data", tmp_path)
    assert (second.returncode, "in use by another snowpond" in second.stderr) == (1, True)
    with duckdb.connect(tmp_path / "snowpond.duckdb") as store:
        store.execute("UPDATE store_format SET version = 99")
    newer = run_snowpond("serve", "--port=0", "--data", tmp_path)
    assert (newer.returncode, "has format 99" in newer.stderr) == (1, True)


def test_init_runs_once_and_starts_afresh_after_failing(tmp_path):
    script, flags = tmp_path / "init.sql", ["--data", tmp_path, "--init", tmp_path / "init.sql"]
    script.write_text("CREATE TABLE t (n INT);\nINSERT INTO t VALUES (1 / 0);")
    failed = run_snowpond("serve", "--port=0", *flags)
    assert failed.returncode == 1
    assert failed.stderr.startswith(f"{script}:2: ")
    assert failed.stderr.endswith("Division by zero\n")
    script.write_text("CREATE TABLE t (n INT);\nINSERT INTO t VALUES (1);")
    with ServerProcess(*flags) as server:
        server.restart()
        assert rows(server, "SELECT n FROM t") == [(1,)]


def test_a_signal_that_lands_on_another_thread_stops_it():
    script = """if True:
        import signal, sys, threading
        from snowpond.cli import main
        def signal_itself():
            sys.stdin.readline()
            signal.pthread_kill(threading.get_ident(), signal.SIGTERM)
        threading.Thread(target=signal_itself, daemon=True).start()
        main()
    """
    with ServerProcess(program=[sys.executable, "-c", script], stdin=subprocess.PIPE) as server:
        assert run_snowpond("run", "--url", server.url, "-", input="SELECT 1").returncode == 0
        server.process.stdin.close()
        assert server.process.wait(15) == 0


def test_tables_and_queries_need_no_slow_library():
    script = """if True:
        import atexit, sys
        from snowpond.__main__ import main
        slow = {"pyarrow", "numpy", "snowpond.engine.features.postgres.pg_catalog.statement"}
        atexit.register(lambda: print(sorted(slow & sys.modules.keys()), flush=True))
        main()
    """
    with ServerProcess(program=[sys.executable, "-c", script]) as server:
        with psycopg.connect(server.url, autocommit=True) as connection:
            connection.execute("CREATE TABLE t (n INT); INSERT INTO t VALUES (1), (2)")
            assert connection.execute("SELECT SUM(n) FROM t").fetchall() == [(3,)]
        server.process.terminate()
        assert server.process.stdout.read() == "[]\n"


def test_many_clients_make_the_first_catalog_query_at_once():
    for _ in range(4):
        with ServerProcess() as server, ThreadPoolExecutor(8) as pool:
            rows(server, "SELECT 1")
            query = "SELECT relname FROM pg_catalog.pg_class WHERE oid = 1259"
            assert list(pool.map(rows, [server] * 8, [query] * 8)) == [[("pg_class",)]] * 8
