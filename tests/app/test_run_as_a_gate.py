import pytest

from snowpond import Error
from support.programs import run_snowpond

FAILING = "CREATE TASK t SCHEDULE = '1 minute' AS SELECT 1 / 0; ALTER TASK t RESUME;"
ADVANCE = "SELECT SYSTEM$ADVANCE_CLOCK('3 minutes');"


def test_failed_runs_are_listed_and_with_check_runs_fail_the_command():
    ended = run_snowpond("run", "--clock=2030-01-07", "-", input=FAILING + ADVANCE)
    assert (ended.returncode, ended.stderr) == (
        0,
        "Failed task run, 3 times from 2030-01-07 00:01:00  T: Division by zero\n",
    )


def test_only_the_failures_meanwhile_count(snowpond):
    def check(script):
        return run_snowpond("run", "--check-runs", "--url", snowpond.url, "-", input=script).returncode

    assert check(FAILING + ADVANCE + "USE ROLE public") == 1
    assert check("SELECT 1") == 0


def test_any_order_retries_each_statement_in_its_own_schema(snowpond):
    dump = """
        CREATE SCHEMA a; CREATE VIEW top AS SELECT n FROM b.middle; CREATE VIEW lost AS SELECT * FROM nowhere;
        CREATE SCHEMA b; CREATE VIEW middle AS SELECT {{ ctx.env.f }}(n) AS n FROM base;
        CREATE TABLE base AS SELECT <% ctx.env.n %> AS n; CREATE FUNCTION twice(x INT) RETURNS INT AS 'x * 2'
    """
    flags = ["--any-order", "-Dctx.env.f=twice", "-Dctx.env.n=21", "--url", snowpond.url]
    ended = run_snowpond("run", *flags, "-", input=dump)
    assert (ended.returncode, ended.stderr.count("<stdin>"), "NOWHERE" in ended.stderr) == (1, 1, True)
    assert snowpond.sql("SELECT * FROM a.top") == [(42,)]


def test_numbers_in_names_count_by_value(snowpond, tmp_path):
    names = ["V1__a", "V1.2__b", "V1.2.1__c", "V1.10__d", "V2__e", "V10__f"]
    for name in names:
        (tmp_path / f"{name}.sql").write_text(f"INSERT INTO t (name) VALUES ('{name}')")
    snowpond.sql("CREATE TABLE t (n INT AUTOINCREMENT ORDER, name STRING)")
    snowpond.run(tmp_path)
    assert [name for (name,) in snowpond.sql("SELECT name FROM t ORDER BY n")] == names


def test_a_folder_whose_scripts_lie_deeper_says_so(snowpond, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "t.sql").touch()
    with pytest.raises(Error, match=r"lie deeper, as in .*tables"):
        snowpond.run(tmp_path)


def test_variables_reach_init(tmp_path):
    (tmp_path / "init.sql").write_text("CREATE TABLE t AS SELECT {{ n }} AS n")
    ended = run_snowpond("run", "--init", tmp_path, "-Dn=7", "--format=csv", "-", input="SELECT * FROM t")
    assert ended.stdout.split() == ["N", "7"]


def test_a_url_can_be_mapped_to_the_tests_own_folder(snowpond, tmp_path):
    (tmp_path / "a.csv").write_text("5\n")
    snowpond.map_url("s3://lake", tmp_path)
    assert snowpond.sql("CREATE STAGE s URL = 's3://lake/'; SELECT $1 FROM @s") == [("5",)]
