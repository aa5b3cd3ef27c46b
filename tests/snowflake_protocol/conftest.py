from uuid import uuid4

import pytest

from support.snowflake import Raw, connect, listening


@pytest.fixture(scope="package")
def server():
    with listening() as server:
        yield server


@pytest.fixture
def open_connection(server):
    """Each test has a database of its own."""
    database, opened = f"D{uuid4().hex}".upper(), []

    def open_connection(**more):
        opened.append(connect(server, **{"database": database, **more}))
        return opened[-1]

    yield open_connection
    for connection in opened:
        connection.close()


@pytest.fixture
def cursor(open_connection):
    return open_connection(paramstyle="qmark").cursor()


@pytest.fixture
def raw(server):
    with Raw(server) as client:
        client.sign_in()
        client.rows(f"create database d{uuid4().hex}")
        yield client
        client.send("POST", "/session?delete=true")
