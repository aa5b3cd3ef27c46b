"""Small dbt projects, and dbt in this process."""

import json
import os
from unittest import mock
from urllib.parse import urlsplit

# Each test sets the port of its own server. EXECUTE DBT PROJECT replaces it.
_PORT = "{{ env_var('SNOWPOND_PORT') | int }}"
TARGET = {"type": "postgres", "host": "127.0.0.1", "user": "dbt", "password": "hunter2", "dbname": "snowpond"}
OFFLINE = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
}


def write_project(folder, files):
    """Write `files` by their paths, and whatever else a project needs and does not have yet."""
    profile = {"target": "dev", "outputs": {"dev": {**TARGET, "port": _PORT, "schema": "public", "threads": 4}}}
    basics = {"dbt_project.yml": "name: p\nprofile: p\n", "profiles.yml": json.dumps({"p": profile})}
    missing = {name: text for name, text in basics.items() if not (folder / name).exists()}
    for name, text in {**missing, **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def dbt(pond, folder, *words, succeeds=True):
    """Run a command as a user would from outside, and return its result."""
    from dbt.adapters.factory import reset_adapters
    from dbt.cli.main import dbtRunner
    from dbt_common.tests import enable_test_caching

    enable_test_caching()  # of parsed macros
    places = ["--project-dir", str(folder), "--profiles-dir", str(folder), "--log-level-file", "none"]
    with mock.patch.dict(os.environ, OFFLINE, SNOWPOND_PORT=str(urlsplit(pond.url).port), SNOWPOND_PASSWORD=""):
        outcome = dbtRunner().invoke([*words, *places])
    reset_adapters()  # or the next project in this process would reach for this server
    assert outcome.success == succeeds, outcome.exception or "See dbt's output"
    return outcome.result
