"""Snowflake's own clients, kept from calling anything but the server under test. Import them only after this module."""

import atexit
import json
import os
import shutil
import tempfile
from contextlib import contextmanager
from http.client import HTTPConnection
from uuid import uuid4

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


class Raw:
    """A client that sends whatever it is given. With `sign_in`, it then has a session."""

    def __init__(self, server):
        self.connection = HTTPConnection("127.0.0.1", server.port, timeout=60)
        self.headers = {}

    def send(self, method, url, body=None, **headers):
        """Gives the response, with its `content` and its `json`."""
        content = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        path = url.removeprefix(f"http://127.0.0.1:{self.connection.port}")
        named = {name.replace("_", "-").title(): value for name, value in headers.items()}
        self.connection.request(method, path, content, self.headers | named)
        response = self.connection.getresponse()
        response.content = response.read()
        is_json = response.content and response.headers["Content-Type"] == "application/json"
        response.json = json.loads(response.content) if is_json else None
        return response

    def sign_in(self, **login):
        answer = self.send("POST", "/session/v1/login-request", {"data": {"LOGIN_NAME": "tester", **login}}).json
        if answer["success"]:
            self.use(answer["data"]["token"])
        return answer

    def use(self, token):
        self.headers["Authorization"] = f'Snowflake Token="{token}"'

    def query(self, text, request_id=None, **fields):
        url = f"/queries/v1/query-request?requestId={request_id or uuid4()}"
        return self.send("POST", url, {"sqlText": text, **fields}).json

    def rows(self, text, **fields):
        answer = self.query(text, **fields)
        assert answer["success"], answer["message"]
        return answer["data"]["rowset"]

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.connection.close()
