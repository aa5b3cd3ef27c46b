"""What only dbt-snowflake has, through EXECUTE DBT PROJECT. No server here has an HTTP port."""

import json

import pytest

from snowpond import Error
from support.dbt import write_project

TARGET = {"type": "snowflake", "account": "acme", "host": "127.0.0.1", "port": 1, "private_key_path": "/no/key"}
TARGET |= {"database": "snowpond", "schema": "public", "warehouse": "big", "threads": 2}
CONTRACT = """
models:
  - name: agreed
    config: {contract: {enforced: true}}
    columns: [{name: n, data_type: number, constraints: [{type: not_null}]}]
"""


def create(pond, folder, files):
    profiles = json.dumps({"p": {"target": "dev", "outputs": {"dev": TARGET}}})
    write_project(folder, {"profiles.yml": profiles, **files})
    pond.sql(f"CREATE WAREHOUSE big; CREATE DBT PROJECT p FROM '{folder.as_uri()}' AUTO_COMPILE = FALSE")


def test_a_task_builds_across_databases_with_snowflakes_own_materializations(snowpond, tmp_path):
    dynamic = "materialized='dynamic_table', target_lag='1 minute', snowflake_warehouse=target.warehouse"
    models = {
        "agreed": "{{ config(materialized='table', database='marts') }} select n from snowpond.public.raw",
        "latest": "{{ config(materialized='incremental', incremental_strategy='insert_overwrite') }}"
        " select max(n) as n from {{ ref('agreed') }}",
        "live": f"{{{{ config({dynamic}) }}}} select sum(n) as total from snowpond.public.raw",
    }
    files = {f"models/{name}.sql": text for name, text in models.items()}
    create(snowpond, tmp_path, {**files, "models/schema.yml": CONTRACT})
    snowpond.sql("CREATE DATABASE marts; USE DATABASE snowpond")
    snowpond.sql("CREATE TABLE raw AS SELECT 1 AS n; EXECUTE DBT PROJECT p")
    snowpond.sql("CREATE TASK build SCHEDULE = '5 minutes' AS EXECUTE DBT PROJECT p; ALTER TASK build RESUME")
    snowpond.sql("INSERT INTO raw VALUES (2)")
    snowpond.advance("5 minutes")
    assert snowpond.sql("SELECT state FROM snowflake.account_usage.task_history")[0] == ("SUCCEEDED",)
    assert snowpond.sql("SELECT n FROM marts.public.agreed ORDER BY n") == [(1,), (2,)]
    assert snowpond.sql("SELECT n, total FROM latest, live") == [(2, 3)]
    assert snowpond.sql('SHOW DYNAMIC TABLES ->> SELECT "warehouse" FROM $1') == [("BIG",)]


def test_a_broken_contract_fails_the_statement(snowpond, tmp_path):
    create(snowpond, tmp_path, {"models/agreed.sql": "select 'one' as n", "models/schema.yml": CONTRACT})
    with pytest.raises(Error, match="data type mismatch"):
        snowpond.sql("EXECUTE DBT PROJECT p")


def test_dbt_does_not_wait_for_a_lock_that_its_caller_holds(snowpond, tmp_path):
    create(snowpond, tmp_path, {"macros/m.sql": "{% macro m() %}{% do run_query('delete from t') %}{% endmacro %}"})
    snowpond.sql("CREATE TABLE t AS SELECT 1 AS a; BEGIN; DELETE FROM t")
    with pytest.raises(Error, match="Deadlock detected"):
        snowpond.sql("EXECUTE DBT PROJECT p ARGS = 'run-operation m'")


def test_a_python_model_is_built_and_then_added_to(snowpond, tmp_path):
    model = (
        "def model(dbt, session):\n"
        "    dbt.config(materialized='incremental', packages=['pandas'])\n"
        "    return dbt.ref('one').to_pandas() + int(dbt.is_incremental)\n"
    )
    create(snowpond, tmp_path, {"models/one.sql": "select 1 as n", "models/numbers.py": model})
    snowpond.sql("EXECUTE DBT PROJECT p; EXECUTE DBT PROJECT p")
    assert snowpond.sql("SELECT n FROM numbers ORDER BY n") == [(1,), (2,)]
