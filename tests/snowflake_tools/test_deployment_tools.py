"""schemachange and the Snowflake CLI, as the programs that a deploy step runs."""

import json

import pytest

from support.dbt import write_project


def test_schemachange_applies_each_script_once_and_stops_at_a_failure(pond, program, tmp_path):
    settings = {"config-version": 2, "schemachange": {"vars": {"n": 7}}, "snowflake": pond.connection_parameters}
    (tmp_path / "schemachange-config.yml").write_text(json.dumps(settings))
    (tmp_path / "V1__table.sql").write_text("CREATE TABLE t (a INT);\nINSERT INTO t VALUES ({{ n }});")
    (tmp_path / "R__view.sql").write_text("CREATE OR REPLACE VIEW v AS SELECT a * 2 AS b FROM t;")
    deploy = "schemachange", "deploy", "-c", "snowpond.meta.history", "--create-change-history-table"
    program(*deploy)
    (tmp_path / "V2__row.sql").write_text("INSERT INTO t VALUES (1);")
    (tmp_path / "V3__wrong.sql").write_text("DELETE FROM t;\nSELECT missing FROM t;")
    program(*deploy, status=2)
    assert pond.sql("SELECT b FROM v ORDER BY b") == [(2,), (14,)]
    applied = pond.sql("SELECT script FROM meta.history WHERE status = 'Success' ORDER BY installed_on")
    assert applied == [("V1__table.sql",), ("R__view.sql",), ("V2__row.sql",)]


@pytest.fixture
def snow(pond, program, tmp_path):
    settings = "".join(f"{name} = {json.dumps(value)}\n" for name, value in pond.connection_parameters.items())
    (config := tmp_path / "config.toml").write_text(f"[connections.default]\n{settings}")
    config.chmod(0o600)
    return lambda *words, **options: program("snow", "--config-file", config, *words, **options)


def test_the_cli_runs_sql_and_reports_snowflakes_error(snow):
    answers = json.loads(
        snow("sql", "-q", "CREATE TABLE c AS SELECT <% n %> AS n; SELECT * FROM c", "-D", "n=3", "--format=json")
    )
    assert answers[-1] == [{"N": 3}]
    assert "002003 (42S02)" in snow("sql", "-q", "SELECT * FROM missing", status=1)


def test_the_cli_copies_a_script_to_a_stage_and_runs_it(pond, snow, tmp_path):
    pond.sql("CREATE STAGE code")
    (tmp_path / "job.sql").write_text("CREATE TABLE done AS SELECT 'yes' AS word;")
    snow("stage", "copy", "job.sql", "@code/jobs")
    snow("stage", "execute", "@code/jobs/job.sql")
    assert pond.sql("SELECT word FROM done") == [("yes",)]


def test_the_cli_deploys_a_dbt_project_and_runs_it(pond, snow, tmp_path):
    target = {"type": "snowflake", "role": "accountadmin", "database": "snowpond", "schema": "public"}
    profiles = json.dumps({"p": {"target": "dev", "outputs": {"dev": target}}})
    write_project(tmp_path / "p", {"profiles.yml": profiles, "models/m.sql": "select 'built' as word"})
    snow("dbt", "deploy", "p", "--source", "p", "--no-auto-compile")
    snow("dbt", "execute", "p", "run")
    assert pond.sql("SELECT word FROM m") == [("built",)]
