import socket
import subprocess
import sys
import threading
from datetime import UTC, datetime
from urllib.parse import urlsplit

import pytest

from snowpond import Error, Snowpond


def test_it_leaves_no_thread_or_port_behind():
    before = set(threading.enumerate())
    with Snowpond() as pond:
        pond.sql("CREATE TASK t SCHEDULE = '1 minute' AS SELECT 1; ALTER TASK t RESUME")
        assert pond.advance("5 minutes") == datetime(2030, 1, 7, 0, 5, tzinfo=UTC)
        port = urlsplit(pond.url).port
    assert set(threading.enumerate()) <= before
    socket.create_server(("127.0.0.1", port)).close()
    with pytest.raises(Error, match="not running"):
        pond.sql("SELECT 1")


def test_a_failure_has_its_sqlstate_and_text_stays_text(snowpond):
    with pytest.raises(Error) as failure:
        snowpond.sql("SELECT 1; SELECT 1 / 0")
    assert failure.value.sqlstate == "22012"
    with pytest.raises(Error, match="Invalid interval"):
        snowpond.advance("1 day'); SELECT ('")
    assert snowpond.sql("SELECT '100%s'") == [("100%s",)]


def test_having_the_plugin_installed_imports_nothing_heavy():
    code = "import sys, snowpond.pytest_plugin; print(*sys.modules)"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert loaded.isdisjoint({"duckdb", "sqlglot", "trio", "psycopg", "pyarrow", "snowpond.engine"})


def test_markers_override_ini_options_and_a_report_shows_what_failed(pytester):
    pytester.makeini("[pytest]\nsnowpond_clock = 2031-05-06\nsnowpond_init = setup.sql")
    pytester.makefile(
        ".sql",
        setup="""
            CREATE TABLE t AS SELECT '1'::TEXT AS raw;
            CREATE DYNAMIC TABLE parsed TARGET_LAG = '1 minute' WAREHOUSE = compute_wh AS SELECT raw::INT n FROM t;
            CREATE TASK divide SCHEDULE = '1 minute' AS SELECT 1 / 0;
            ALTER TASK divide RESUME;
        """,
    )
    pytester.makepyfile("""
        import pytest

        pytestmark = pytest.mark.snowpond(strict=True)

        @pytest.mark.snowpond(clock="2032-01-01T00:00:00Z")
        def test_options(snowpond):
            assert snowpond.sql("SELECT YEAR(CURRENT_DATE()), raw FROM t") == [(2032, "1")]
            with pytest.raises(Exception, match="--strict"):
                snowpond.sql("USE WAREHOUSE unheard_of")

        def test_failing(snowpond):
            snowpond.sql("INSERT INTO t VALUES ('oops')")
            snowpond.advance("1 minute")
            assert snowpond.sql("SELECT COUNT(*) FROM parsed") == [(2,)]
    """)
    result = pytester.runpytest_subprocess("-n", "2")
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(
        [
            "*failed task runs*",
            "2031-05-06 00:01:00  DIVIDE: Division by zero*",
            "*failed refreshes*",
            "*PARSED: *oops*",
        ]
    )
