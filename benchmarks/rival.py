"""fakesnow, in a process and a virtual environment of its own, since it pins other releases of our dependencies."""

import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from benchmarks.harness import ENVIRONMENT, virtual_environment

Runner = Callable[[Sequence[str]], object]
"""Runs statements one by one, and fetches their rows."""

_PACKAGES = ("fakesnow[server]==0.12.1", "snowflake-connector-python==4.8.1")
_WORKER = """
import json, sys
import fakesnow, snowflake.connector

with fakesnow.patch():
    cursor = snowflake.connector.connect(database="bench", schema="public").cursor()
    for line in sys.stdin:
        for text in json.loads(line):
            cursor.execute(text).fetchall()
        print(flush=True)
"""
_SERVER = """
import sys
import fakesnow, uvicorn.config

uvicorn.config.LOGGING_CONFIG["loggers"]["uvicorn.access"]["handlers"] = []  # snowpond logs no requests either
with fakesnow.server() as parameters:
    print(parameters["port"], flush=True)
    sys.stdin.read()
"""


@contextmanager
def fakesnow() -> Iterator[Runner | None]:
    """None if it cannot be installed. The pipe to it is crossed once for each list, and never by rows."""
    if (programs := virtual_environment("fakesnow", *_PACKAGES)) is None:
        yield None
        return
    command = [programs / "python", "-W", "ignore", "-c", _WORKER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=ENVIRONMENT) as worker:

        def run(texts: Sequence[str]) -> None:
            assert worker.stdin and worker.stdout
            print(json.dumps(texts), file=worker.stdin, flush=True)
            assert worker.stdout.readline(), "fakesnow failed"

        yield run


@contextmanager
def fakesnow_server() -> Iterator[int | None]:
    """The port of its server mode, or None if it cannot be installed."""
    if (programs := virtual_environment("fakesnow", *_PACKAGES)) is None:
        yield None
        return
    command, pipe = [str(programs / "python"), "-W", "ignore", "-c", _SERVER], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=ENVIRONMENT) as server:
        assert server.stdout
        yield int(server.stdout.readline())
