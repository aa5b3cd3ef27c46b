"""The tools that are built on Snowflake's connector. They are slow to start, so `make test-clients` runs them apart."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from snowpond import Snowpond
from support.dbt import OFFLINE
from support.programs import require
from support.snowflake import NO_OUTWARD_CALLS

ENVIRONMENT = {
    **OFFLINE,
    **NO_OUTWARD_CALLS,
    "RUNTIME__DLTHUB_TELEMETRY": "false",
    "SNOWFLAKE_CLI_AIR_GAPPED": "true",
    "SNOWFLAKE_CLI_IGNORE_NEW_VERSION_WARNING": "true",
}


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory):
    """No telemetry, and none of the developer's own connections."""
    home = str(tmp_path_factory.mktemp("home"))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("SNOWFLAKE_", "SNOWSQL_", "SCHEMACHANGE_"))]:
            patch.delenv(name)
        for name, value in {**ENVIRONMENT, "DLT_DATA_DIR": home}.items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def pond():
    with Snowpond(clock=None) as server:
        yield server


@pytest.fixture
def program(tmp_path):
    """Runs a tool in `tmp_path`, and gives its output."""

    def run(name, *arguments, status=0):
        beside_python = Path(sys.executable).with_name(name)
        command = [beside_python if beside_python.exists() else require(name), *arguments]
        ended = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert ended.returncode == status, ended.stdout + ended.stderr
        return ended.stderr if status else ended.stdout

    return run
