"""A server in this process with chosen settings, and a client that sends whatever bytes it is given."""

import socket
import struct
import time
from contextlib import contextmanager

import psycopg

from snowpond.engine.base.settings import Settings
from snowpond.engine.runtime.engine import Engine
from snowpond.proxy.postgres.limits import Limits
from snowpond.proxy.postgres.server import ListenSettings, Server

AWKWARD = [
    "it's",
    'a "b"',
    "C:\\new\\",
    "\\'; drop table t; --",
    "🦆 ü",
    "two\nlines\ttabbed\r",
    "",
    "\\N",
    "$1 %s",
    None,
]
ENDLESS = "select count(*) from table(generator(rowcount => 1000000000000)) where seq8() * 2 = 1"
SYNC = b"S\0\0\0\4"


@contextmanager
def listening(limits=None, strict=False, **settings):
    with Engine(Settings(strict=strict)) as engine:
        server = Server(engine, ListenSettings(port=0, limits=Limits(**limits or {}), **settings))
        server.start()
        try:
            yield server
        finally:
            server.close()


def url_of(server):
    return f"postgresql://tester@127.0.0.1:{server.port}/snowpond"


def connect(server, **options):
    return psycopg.connect(url_of(server), **{"autocommit": True, **options})


def until(condition):
    """Wait for something that another thread does."""
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(server):
    return any(session.running.id for session in list(server.engine.sessions.values()))


def string(text):
    return text.encode() + b"\0"


def message(code, body=b""):
    return code.encode() + struct.pack("!i", len(body) + 4) + body


def startup(version=3 << 16, **parameters):
    pairs = {"user": "tester", "database": "snowpond", **parameters}
    return message("", struct.pack("!i", version) + b"".join(string(k) + string(v) for k, v in pairs.items()) + b"\0")


def query(text):
    return message("Q", string(text))


def parse(text, name="", oids=()):
    return message("P", string(name) + string(text) + struct.pack(f"!h{len(oids)}I", len(oids), *oids))


def bind(*values, statement="", portal="", binary=False):
    cells = b"".join(b"\xff" * 4 if value is None else struct.pack("!i", len(value)) + value for value in values)
    return message(
        "B", string(portal) + string(statement) + struct.pack("!hhh", 1, binary, len(values)) + cells + bytes(2)
    )


def describe(kind, name=""):
    return message("D", kind.encode() + string(name))


def execute(portal="", limit=0):
    return message("E", string(portal) + struct.pack("!i", limit))


class Raw:
    """`exchange` gives the codes of the answers. Their rows, tags and SQLSTATEs are left in attributes."""

    def __init__(self, server, sign_in=True):
        self.socket = socket.create_connection(("127.0.0.1", server.port), timeout=60)
        self._file = self.socket.makefile("rb")
        if sign_in:
            assert self.exchange(startup()).endswith("Z")

    def exchange(self, *messages, last="Z"):
        if messages:
            self.socket.sendall(b"".join(messages))
        codes, self.rows, self.tags, self.states, self.bodies = "", [], [], [], {}
        while not codes.endswith(last) and (header := self._file.read(5)):
            code, body = chr(header[0]), self._file.read(int.from_bytes(header[1:]) - 4)
            codes += code
            self.bodies[code] = body
            if code == "D":
                self.rows.append(body[6:].decode())
            elif code == "C":
                self.tags.append(body[:-1].decode())
            elif code == "E":
                self.states += [field[1:].decode() for field in body.split(b"\0") if field.startswith(b"C")]
        return codes

    def close(self):
        self._file.close()
        self.socket.close()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()
