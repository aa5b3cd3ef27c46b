import pytest

from snowpond import Snowpond
from support.shop import SHOP


@pytest.fixture(scope="session")
def shop():
    """For tests that only look."""
    with Snowpond() as server:
        server.sql(SHOP)
        yield server
