"""Snowflake's own clients, kept from calling anything but the server under test. Import them only after this module."""

import atexit
import os
import shutil
import tempfile
from contextlib import contextmanager

from snowpond.engine.base.settings import Settings
from snowpond.engine.runtime.engine import Engine
from snowpond.proxy.snowflake.limits import Limits
from snowpond.proxy.snowflake.server import HttpSettings, Server

_HOME = tempfile.mkdtemp(prefix="snowflake-home-")
atexit.register(shutil.rmtree, _HOME, ignore_errors=True)
NO_OUTWARD_CALLS = {
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",  # or they probe the clouds' metadata addresses
    "SNOWFLAKE_HOME": _HOME,  # so that no connections.toml of the developer's is read
    "AWS_EC2_METADATA_DISABLED": "true",
    "DO_NOT_TRACK": "1",
    "NO_PROXY": "127.0.0.1",
}
os.environ.update(NO_OUTWARD_CALLS)


@contextmanager
def listening(limits=None, strict=False, **settings):
    """A server in this process that speaks only Snowflake's protocol."""
    with Engine(Settings(strict=strict)) as engine:
        server = Server(engine, HttpSettings(limits=Limits(**limits or {}), **settings))
        server.engine = engine
        server.start()
        try:
            yield server
        finally:
            server.close()


def parameters(port, **more):
    """The timeouts keep a client from retrying without end."""
    place = {"host": "127.0.0.1", "port": port, "protocol": "http", "account": "local"}
    return place | {"user": "tester", "password": "secret", "login_timeout": 30, "network_timeout": 60} | more


def connect(server, **more):
    import snowflake.connector

    return snowflake.connector.connect(**parameters(server.port, **more))
