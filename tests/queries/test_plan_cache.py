"""Which sessions share a plan."""

import pytest

from snowpond.engine.api import Engine
from snowpond.engine.base.settings import Settings
from snowpond.engine.model.binds import NO_BINDS


@pytest.fixture(scope="module")
def engine():
    with Engine(Settings()) as engine:
        yield engine


@pytest.mark.parametrize(
    ("change", "is_shared"),
    [
        ("ALTER SESSION SET QUERY_TAG = 'nightly'", True),
        ("ALTER SESSION SET STATEMENT_TIMEOUT_IN_SECONDS = 60", True),
        ("SET x = 1", True),
        ("ALTER SESSION SET WEEK_START = 3", False),
        ("USE ROLE sysadmin", False),
        ("USE SCHEMA information_schema", False),
        ("CREATE TEMPORARY TABLE own (n INT)", False),
    ],
)
def test_a_plan_is_shared_unless_binding_could_differ(engine, change, is_shared):
    with engine.connect() as one, engine.connect() as other:
        other.execute(change)
        query = one.parse("SELECT 1")
        assert (query.plan(one, NO_BINDS) is query.plan(other, NO_BINDS)) is is_shared
