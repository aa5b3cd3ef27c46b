"""What dbt's own adapter tests need. Their fixtures are imported here, since as a plugin they would be everyone's."""

from urllib.parse import urlsplit

import pytest
from dbt.tests.fixtures.project import *  # noqa: F403

from snowpond import Snowpond
from support.dbt import OFFLINE, TARGET


@pytest.fixture(scope="class")
def dbt_profile_target():
    with Snowpond(clock=None) as pond, pytest.MonkeyPatch.context() as patch:
        for name, value in OFFLINE.items():
            patch.setenv(name, value)
        yield {**TARGET, "port": urlsplit(pond.url).port, "threads": 4}


@pytest.fixture(scope="class")
def logs_dir(tmp_path_factory):
    """dbt's own would write into the repository."""
    folder = str(tmp_path_factory.mktemp("logs"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBT_LOG_PATH", folder)
        yield folder
