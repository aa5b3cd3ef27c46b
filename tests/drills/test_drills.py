import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Error, Snowpond
from support.programs import ROOT, run_snowpond

TABLES = """
    CREATE TABLE arrivals (id INT); CREATE STREAM news ON TABLE arrivals;
    CREATE TABLE parcels (key INT AUTOINCREMENT, id INT, loaded TIMESTAMP_LTZ DEFAULT CURRENT_TIMESTAMP());
    CREATE TABLE staging (id INT); CREATE TABLE copies (key INT, loaded STRING, token STRING);
"""
ON_NEWS = "SCHEDULE = '5 minutes' WHEN SYSTEM$STREAM_HAS_DATA('news')"
TAKE, HOLD = "INSERT INTO parcels (id) SELECT id FROM news", "INSERT INTO staging SELECT id FROM news"
DELIVER, CLEAR = "INSERT INTO parcels (id) SELECT id FROM staging", "DELETE FROM staging"
COPY = "INSERT OVERWRITE INTO copies SELECT key * 2, TO_VARCHAR(loaded), UUID_STRING() FROM parcels"
START = "SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('track'); INSERT INTO arrivals VALUES (1), (2)"


def report(script, settle="11 minutes", **options):
    """None if there is no finding."""
    try:
        Snowpond().drill(lambda pond: pond.sql(f"{TABLES} {script}; {START}"), settle=settle, **options)
    except AssertionError as error:
        return str(error)
    return None


def in_block(statements):
    return f"CREATE TASK track {ON_NEWS} AS BEGIN\n{''.join(f'{each};{chr(10)}' for each in statements)}END"


def in_procedure(language, body):
    procedure = f"CREATE PROCEDURE p() RETURNS STRING LANGUAGE {language} AS $$\n{body}$$"
    return f"{procedure}; CREATE TASK track {ON_NEWS} AS CALL p()"


def in_sql(statements):
    lines = "".join(f"{each};\n" for each in statements)
    return in_procedure("SQL", f"BEGIN\n{lines}EXCEPTION WHEN OTHER THEN RETURN 'caught'; END")


def in_javascript(statements):
    lines = "".join(f"try {{ snowflake.execute({{sqlText: `{each}`}}) }} catch (e) {{}}\n" for each in statements)
    return in_procedure("JAVASCRIPT", lines)


def in_python(statements):
    calls = "".join(f"    with suppress(Exception): session.sql('{each}').collect()\n" for each in statements)
    language = "PYTHON RUNTIME_VERSION = '3.11' PACKAGES = ('snowflake-snowpark-python') HANDLER = 'run'"
    return in_procedure(language, f"from contextlib import suppress\ndef run(session):\n{calls}")


@settings(max_examples=5)
@given(
    wrap=st.sampled_from([in_block, in_sql, in_javascript]),
    work=st.sampled_from([[TAKE, COPY], [HOLD, DELIVER, CLEAR], [HOLD, DELIVER, COPY, CLEAR]]),
    commits_early=st.none() | st.integers(1, 3),
)
def test_it_tells_one_transaction_from_several(wrap, work, commits_early):
    """The stream is consumed by the first statement, so any commit before the last one is unsafe."""
    inside = min(commits_early, len(work) - 1) if commits_early else len(work)
    found = report(wrap(["BEGIN TRANSACTION", *work[:inside], "COMMIT", *work[inside:]]))
    assert (found is None) == (commits_early is None), found


@pytest.mark.parametrize(
    ("wrap", "place"),
    [(in_block, "line 3"), (in_sql, "line 4 of P"), (in_javascript, "line 3 of P"), (in_python, "line 5 of P")],
)
def test_a_finding_has_the_line_the_rows_and_the_cure(wrap, place):
    lines = report(wrap([HOLD, DELIVER, CLEAR]), ignore=["staging"]).splitlines()
    assert lines[0] == f"If TRACK fails at {place} (`{DELIVER}`), PARCELS ends with 2 rows missing."
    assert [line.split()[0] for line in lines[2:4]] == ["1", "2"]
    assert "BEGIN TRANSACTION" in lines[4]
    assert "1 finding in 3 upsets." in lines


def test_a_child_whose_root_is_skipped_from_then_on_and_a_task_that_never_ran():
    graph = f"CREATE TASK track {ON_NEWS} {{}} AS {HOLD}; CREATE TASK child AFTER track AS {DELIVER}"
    found = report(graph.format("") + "; CREATE TASK idle AS SELECT 1")
    assert "If CHILD fails at line 1" in found
    assert "TASK_AUTO_RETRY_ATTEMPTS on the root" in found
    assert "Tasks that never ran: SNOWPOND.PUBLIC.IDLE" in found
    assert report(graph.format("").replace("SCHEDULE", "TASK_AUTO_RETRY_ATTEMPTS = 1 SCHEDULE")) is None


def test_siblings_that_read_one_stream():
    found = report(
        "CREATE TASK track TASK_AUTO_RETRY_ATTEMPTS = 1 SCHEDULE = '5 minutes' AS SELECT 1;"
        f"CREATE TASK a AFTER track AS {TAKE}; CREATE TASK b AFTER track AS {HOLD}"
    )
    assert (
        "If A and B run in the opposite order, PARCELS ends with 2 rows missing and STAGING ends with 2 extra" in found
    )


def test_a_task_may_execute_another_and_a_script_a_task_that_is_made_to_fail():
    found = report(
        f"CREATE TASK inner_one AS {TAKE}; CREATE TASK track SCHEDULE = '5 minutes' AS EXECUTE TASK inner_one;"
        "EXECUTE TASK track"
    )
    assert found is None


def test_each_trial_has_its_own_files(tmp_path):
    (tmp_path / "a.csv").write_text("1\n")
    load = (
        "CREATE STAGE s URL = '{}'; CREATE TASK track SCHEDULE = '5 minutes' AS COPY INTO staging FROM @s PURGE = TRUE"
    )
    pond = Snowpond(map_urls={"s3://lake": tmp_path}, allow_paths=[tmp_path])
    pond.drill(lambda each: each.sql(f"{TABLES} {load.format('s3://lake/')}; {START}"), settle="10 minutes")
    with pytest.raises(Error, match="changing the files of a file:// stage"):
        pond.drill(lambda each: each.sql(f"CREATE STAGE s URL = 'file://{tmp_path}'; REMOVE @s"))
    assert (tmp_path / "a.csv").exists()


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ("CREATE TASK track SCHEDULE = '1 hour' AS SELECT 1", {}, "No task ran in 11 minutes"),
        ("CREATE TASK track SCHEDULE = '5 minutes' AS SELECT 1 / 0", {}, "TRACK failed: Division by zero"),
        (in_block([TAKE]), {"ignore": ["parcels.nope"]}, "no table or column 'parcels.nope'"),
    ],
)
def test_what_cannot_be_drilled(script, options, message):
    with pytest.raises(Error, match=message):
        report(script, **options)


def test_the_command():
    script = f"{TABLES} {in_block([HOLD, DELIVER, CLEAR])}; {START}"
    ended = run_snowpond("drill", "--format=json", "--settle=11 minutes", "--ignore=staging", "-", input=script)
    [finding] = map(json.loads, ended.stdout.splitlines())
    expected = {"task": "SNOWPOND.PUBLIC.TRACK", "statement": DELIVER, "table": "SNOWPOND.PUBLIC.PARCELS"}
    assert finding.items() >= (expected | {"missing": 2, "extra": 0}).items()
    assert ended.returncode == 1
    assert run_snowpond("drill", "-", input="SELECT nope").returncode == 2


def test_the_orders_example_is_safe_to_retry():
    Snowpond(init=ROOT / "examples/orders").drill(lambda pond: None, settle="2 minutes")


def test_one_injected_failure(snowpond):
    snowpond.sql(f"{TABLES} {in_block(['BEGIN TRANSACTION', HOLD, DELIVER, 'COMMIT'])}; {START}")
    snowpond.sql("CREATE DYNAMIC TABLE d TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh AS SELECT id FROM parcels")
    snowpond.fail_next("track")
    snowpond.fail_next("track", at="insert into  parcels")
    snowpond.advance("10 minutes")
    assert snowpond.sql("SELECT * FROM staging") == []
    snowpond.advance("5 minutes")
    states = "SELECT state FROM snowflake.account_usage.task_history ORDER BY scheduled_time"
    assert snowpond.sql(states) == [("FAILED",), ("FAILED",), ("SUCCEEDED",)]
    snowpond.fail_next("d")
    with pytest.raises(Error, match="as if its warehouse were lost"):
        snowpond.sql("ALTER DYNAMIC TABLE d REFRESH")
    assert snowpond.sql("ALTER DYNAMIC TABLE d REFRESH; SELECT COUNT(*) FROM d") == [(2,)]
    with pytest.raises(Error, match="does not exist"):
        snowpond.fail_next("nope")
