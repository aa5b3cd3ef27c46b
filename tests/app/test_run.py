import json
import os
import pty
import subprocess

import pytest

from snowpond import Error
from support.programs import SNOWPOND, run_snowpond

SCRIPT = """// A comment with a ; and an odd ' in it
CREATE OR REPLACE TABLE t AS SELECT PARSE_JSON('{"USER": "zoë"}') AS v, 'two
lines' AS text;
BEGIN
  INSERT INTO t SELECT v, ':USER' FROM t;
END;
SELECT v:USER::TEXT AS who, text FROM t ORDER BY text"""
ROWS = [("zoë", ":USER"), ("zoë", "two\nlines")]


def run(script, *flags):
    return run_snowpond("run", "-", *flags, input=script)


def test_it_has_none_of_psqls_faults_and_is_plain_when_piped():
    ended = run(SCRIPT)
    assert (ended.returncode, ended.stderr) == (0, "")
    assert ended.stdout.endswith("WHO | TEXT\n--- | ----------\nzoë | :USER\nzoë | two\\nlines\n(2 rows)\n\n")


def test_csv_and_json_print_only_rows_and_lose_no_digit(snowpond):
    script = "CREATE OR REPLACE TABLE t (a INT); SELECT 12345678901234567890.12 n, 'a,\"b' s, NULL s, [1] v, TRUE b"
    assert run(script, "--url", snowpond.url, "--format=csv").stdout == (
        'N,S,S,V,B\n12345678901234567890.12,"a,""b",,[1],true\n'
    )
    assert json.loads(run(script, "--url", snowpond.url, "--format=json").stdout, parse_float=str) == [
        {"N": "12345678901234567890.12", "S": 'a,"b', "S:2": None, "V": [1], "B": True}
    ]


@pytest.mark.parametrize(
    ("format_", "printed"),
    [
        ("csv", 'A,B,C,D\n"old\rmac","",,zoë\x9b\n'),
        ("json", '[{"A": "old\\rmac", "B": "", "C": null, "D": "zoë\\u009b"}]\n'),
        (
            "table",
            "A        | B | C    | D\n-------- | - | ---- | -------\nold\\rmac |   | NULL | zoë\\x9b\n(1 row)\n\n",
        ),
    ],
)
def test_text_stays_text_in_any_locale(snowpond, format_, printed):
    script = r"SELECT 'old\rmac' a, '' b, NULL c, 'zoë\u009b' d; SELECT '\x1b[2J'::INT".encode()
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    ended = run_snowpond(
        "run", "-", "--url", snowpond.url, "--format", format_, input=script, text=False, env=ascii_only
    )
    assert ended.stdout.decode() == printed
    assert rb"'\x1b[2J'" in ended.stderr


def test_a_folder_runs_in_name_order_and_stops_at_the_first_failure(snowpond, tmp_path):
    (tmp_path / "2.sql").write_text("INSERT INTO t VALUES (1);\n\n-- next\nSELECT nn FROM t;\nINSERT INTO t VALUES (2)")
    (tmp_path / "1.sql").write_text("CREATE OR REPLACE TABLE t (n INT)")
    (tmp_path / "notes.txt").write_text("not SQL")
    for flags, total in (([], 1), (["--keep-going"], 3)):
        ended = run_snowpond("run", tmp_path, "--url", snowpond.url, *flags)
        assert ended.returncode == 1
        assert ended.stderr.startswith(f"{tmp_path / '2.sql'}:4: Invalid identifier 'NN'")
        assert snowpond.sql("SELECT SUM(n) FROM t") == [(total,)]


@pytest.mark.parametrize("arguments", [["missing.sql"], ["-", "-D", "name"], ["-", "--url=postgresql://", "--strict"]])
def test_a_wrong_call_exits_with_2(arguments):
    assert run_snowpond("run", *arguments, input="").returncode == 2


def test_variables_are_filled_once():
    ended = run("SELECT '{{ a }}' a, '<% b %>' b, 'x' LIKE '<%' c", "-D", "a={{ b }}", "-D", "b=1=2", "--format=csv")
    assert ended.stdout == "A,B,C\n{{ b }},1=2,false\n"


def test_a_python_body_keeps_its_braces_and_gets_its_variables():
    script = """
        CREATE FUNCTION f() RETURNS STRING LANGUAGE PYTHON RUNTIME_VERSION = '3.12' HANDLER = '{{ handler }}' AS $$
        def go(n=1):
            return f"p {{ top: {n} }} {{n}} {{{n}}} " + "{%s {# {{ handler }} <% handler %>" % n
        $$;
        SELECT f() AS {{ handler | upper }}
    """
    assert run(script, "-D", "handler=go", "--format=csv").stdout == "GO\np { top: 1 } {n} {1} {1 {# go go\n"


@pytest.mark.parametrize(
    ("template", "complaint"),
    [("{{ other }}", "'other' is undefined"), ("{{ a.__class__.__mro__ }}", "unsafe"), ("{{ a", "unexpected")],
)
def test_a_bad_template_runs_nothing(snowpond, tmp_path, template, complaint):
    (tmp_path / "s.sql").write_text(f"CREATE TABLE t (n INT);\nSELECT {template}")
    with pytest.raises(Error, match=rf"s\.sql:2: .*{complaint}"):
        snowpond.run(tmp_path, {"a": "1"})
    assert snowpond.sql("SHOW TABLES") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_script_runs_the_same_however_it_was_saved(snowpond, tmp_path, encoding, line_end):
    (tmp_path / "s.sql").write_bytes(SCRIPT.replace("\n", line_end).encode(encoding))
    snowpond.run(tmp_path / "s.sql")
    assert snowpond.sql("SELECT * FROM TABLE(RESULT_SCAN(LAST_QUERY_ID()))") == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le", "utf-16-be"])
def test_an_encoding_without_a_mark_is_not_guessed(snowpond, tmp_path, encoding):
    for script in (SCRIPT, SCRIPT.replace("ë", "e" if "16" in encoding else "é")):
        (tmp_path / "s.sql").write_bytes(script.encode(encoding))
        with pytest.raises(Error, match=r"s\.sql:[12]: .*\n  Save it as UTF-8"):
            snowpond.run(tmp_path / "s.sql")


def test_a_terminal_shows_the_clock_during_a_long_advance(snowpond):
    snowpond.sql("CREATE TASK slow SCHEDULE = '1 hour' AS CALL SYSTEM$WAIT(2); ALTER TASK slow RESUME")
    ours, theirs = pty.openpty()
    options = {"stdout": theirs, "stderr": theirs, "env": os.environ | {"TERM": "xterm", "COLUMNS": "100"}}
    script = b"SELECT SYSTEM$ADVANCE_CLOCK('90 minutes')"
    subprocess.run([*SNOWPOND, "run", "-", "--url", snowpond.url], input=script, check=True, **options)
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
        assert "the clock is at 2030-01-07 01:00:00" in terminal.read(65536).decode(errors="replace")
