import pytest

from support import wire


@pytest.fixture
def server():
    with wire.listening() as server:
        yield server


@pytest.fixture
def db(server):
    with wire.connect(server) as connection:
        yield connection


@pytest.fixture
def raw(server):
    with wire.Raw(server) as client:
        yield client
