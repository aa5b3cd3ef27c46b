import json
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from snowpond.client import Client
from snowpond.engine.base.settings import Settings
from snowpond.proxy.postgres.server import ListenSettings
from snowpond.service import Service
from snowpond.viewer.server import Viewer


class Viewed:
    """A server on a frozen clock, its viewer, and a client."""

    def __init__(self, stack):
        service = stack.enter_context(Service(Settings(clock=datetime(2030, 1, 7, tzinfo=UTC)), ListenSettings(port=0)))
        self.database_url = service.url
        self.url = stack.enter_context(Viewer(service, 0)).url
        self.stop = stack.close
        self._client = stack.enter_context(closing(Client(service.url)))

    def sql(self, *statements):
        for text in statements:
            cursor = self._client.execute(text)
        return cursor.fetchall() if cursor.description else []

    def advance(self, duration):
        self.sql(f"SELECT SYSTEM$ADVANCE_CLOCK('{duration}')")

    def picture(self, **asked):
        with build_opener(ProxyHandler({})).open(f"{self.url}/picture?{urlencode(asked)}") as response:
            return json.load(response)


@pytest.fixture
def viewed():
    with ExitStack() as stack:
        yield Viewed(stack)
