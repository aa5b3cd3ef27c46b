"""DBT PROJECT objects. A run of dbt costs seconds, so most of these need none."""

import json
from base64 import b64decode
from importlib import metadata

import duckdb
import pytest

from snowpond import Error, Snowpond
from support.dbt import write_project


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project", {"models/one.sql": "select 1 as n"})


def create(pond, source, name="p", options=""):
    pond.sql(f"CREATE DBT PROJECT {name} FROM '{source}' AUTO_COMPILE = FALSE {options}")


def failure(pond, text):
    with pytest.raises(Error) as caught:
        pond.sql(text)
    return caught.value


def shown(pond, columns, statement="SHOW DBT PROJECTS"):
    return pond.sql(f"{statement} ->> SELECT {columns} FROM $1")


def test_a_project_is_created_changed_copied_and_dropped(snowpond, project):
    columns = '"name", "comment", "default_target", "auto_compile"'
    create(snowpond, project.as_uri(), options="DEFAULT_TARGET = prod COMMENT = 'first'")
    assert shown(snowpond, columns) == [("P", "first", "prod", "false")]
    snowpond.sql("ALTER DBT PROJECT p RENAME TO q; ALTER DBT PROJECT q UNSET DEFAULT_TARGET, COMMENT, AUTO_COMPILE")
    assert shown(snowpond, columns, "DESCRIBE DBT PROJECT q") == [("Q", None, None, "true")]
    create(snowpond, "snow://dbt/snowpond.public.q/versions/live", "copy")
    snowpond.sql(f"DROP DBT PROJECT q; ALTER DBT PROJECT copy DEPLOY FROM '{project.as_uri()}'")
    [(name, deployed)] = shown(snowpond, '"name", "last_deployed_from"')
    assert (name, json.loads(deployed)["stage_url"]) == ("COPY", project.as_uri())
    snowpond.sql(f"ALTER DBT PROJECT copy ADD VERSION FROM '{project.as_uri()}' GIT_COMMIT = 'abc'")
    assert json.loads(shown(snowpond, '"last_deployed_from"')[0][0])["git_commit"] == "abc"
    assert snowpond.sql("EXECUTE DBT PROJECT IF EXISTS q") == []


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("ARGS = 'deps'", "'deps'"),
        ("ARGS = 'docs serve'", "'docs serve'"),
        ("ARGS = 'run --project-dir elsewhere'", "--project-dir"),
        ("ARGS = '--log-path=elsewhere'", "--log-path"),
        ("ARGS = 'run -xr timing'", "-xr"),
        ("ARGS = 'source freshness --output elsewhere'", "--output"),
        ("ENV_VARS = ('DBT_TARGET_PATH' = 'elsewhere')", "DBT_TARGET_PATH"),
        ("ENVIRONMENT = 'prod'", "ENVIRONMENT"),
        ("DBT_VERSION = '1.0.0'", "DBT_VERSION"),
        ("WRITEBACK = TRUE", "WRITEBACK"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(snowpond, options, named):
    error = failure(snowpond, f"EXECUTE DBT PROJECT p {options}")
    assert (error.sqlstate, named in str(error)) == ("0A000", True)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"dbt_project.yml": "name: p\nseed-paths: [../elsewhere]"}, "seed-paths in dbt_project.yml must be within"),
        ({"dbt_packages/x/dbt_project.yml": "target-path: \"{{ '' }}\""}, "target-path in dbt_packages/x/"),
        ({"profiles.yml": "p: [hunter2"}, "profiles.yml is not valid YAML at line 1$"),
        ({"env.yml": ""}, "env.yml is not supported"),
    ],
)
def test_a_bad_project_is_not_created(snowpond, project, files, message):
    with pytest.raises(Error, match=message):
        create(snowpond, write_project(project, files).as_uri())
    assert snowpond.sql("SHOW DBT PROJECTS") == []


def test_the_source_must_be_a_project_within_the_allowed_paths(project):
    with Snowpond(allow_paths=[project / "models"]) as pond:
        with pytest.raises(Error, match="--allow-path"):
            create(pond, project.as_uri())
        with pytest.raises(Error, match=r"There is no dbt_project\.yml"):
            create(pond, (project / "models").as_uri())


def test_without_dbt_the_error_names_the_extra(snowpond, project, monkeypatch):
    def absent(package):
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", absent)
    with pytest.raises(Error, match=r"snowpond\[dbt\]"):
        create(snowpond, project.as_uri())


def test_a_staged_project_written_for_snowflake_runs_after_a_restart(project, tmp_path):
    profile = {"type": "snowflake", "account": "x", "password": "hunter2", "role": "builder", "database": "SHOP"}
    outputs = {"dev": {**profile, "schema": "DEV"}, "prod": {**profile, "schema": "PROD"}}
    model = "select '{{ env_var('DBT_WORD') }} {{ var('more') }} {{ env_var('PYTEST_VERSION', '-') }}', current_role()"
    write_project(
        project,
        {
            "profiles.yml": json.dumps({"p": {"target": "dev", "outputs": outputs}}),
            "models/one.sql": f"{{{{ config(materialized='table') }}}} select $1 as words, $2 as role from ({model})",
        },
    )
    with Snowpond(data=tmp_path / "store", allow_paths=[project]) as pond:
        pond.sql("CREATE DATABASE shop; CREATE ROLE builder; CREATE STAGE code")
        pond.sql("GRANT ROLE builder TO ROLE sysadmin; GRANT USAGE, CREATE SCHEMA ON DATABASE shop TO ROLE builder")
        pond.sql(f"PUT '{project.as_uri()}/*.yml' @code/shop AUTO_COMPRESS = FALSE")
        pond.sql(f"PUT '{project.as_uri()}/models/*' @code/shop/models AUTO_COMPRESS = FALSE")
        create(pond, "@code/shop", options="DEFAULT_TARGET = 'prod'")
        pond.sql("DROP STAGE code")
    with Snowpond(data=tmp_path / "store", strict=True) as pond:
        [(success, exception, output, _)] = pond.sql(
            "EXECUTE DBT PROJECT shop.public.p ARGS = $$--vars '{more: $HOME;x}'$$ ENV_VARS = ('DBT_WORD' = 'hi')"
        )
        assert (success, exception, "PASS=1" in output) == (True, "None", True)
        assert pond.sql("SELECT words, role FROM shop.prod.one") == [("hi $HOME;x -", "BUILDER")]
        assert list((tmp_path / "store" / "snowpond.scratch").iterdir()) == []
        pond.sql("REVOKE ROLE builder FROM ROLE sysadmin")
        with pytest.raises(Error, match="specified in the connect string"):
            pond.sql("EXECUTE DBT PROJECT shop.public.p ARGS = $$--vars '{more: x}'$$ ENV_VARS = ('DBT_WORD' = 'hi')")


def test_no_password_of_a_profile_is_stored(project, tmp_path):
    write_project(project, {".env": "PASSWORD=hunter2", "logs/dbt.log": "hunter2"})
    with Snowpond(data=tmp_path / "store", allow_paths=[project]) as pond:
        create(pond, project.as_uri())
    with duckdb.connect(tmp_path / "store" / "snowpond.duckdb") as store:
        [(body,)] = store.sql("SELECT body FROM documents WHERE collection = 'catalog/DBT PROJECT'").fetchall()
    files = {name: b64decode(content) for name, content in json.loads(body)["live"]["files"].items()}
    assert sorted(files) == ["dbt_project.yml", "models/one.sql", "profiles.yml"]
    assert b"hunter2" in (project / "profiles.yml").read_bytes()
    assert b"hunter2" not in files["profiles.yml"]
