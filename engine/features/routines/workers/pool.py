"""Hands out workers, and keeps a few idle ones. All engines of a process share it.

    with POOL.borrow(program, key) as worker:
        reply = worker.exchange(session, request)

A worker serves only jobs with the `key` that it was started for. If the block raises, as on a cancel, it is killed.
"""

import os
import select
import signal
import site
import socket
import subprocess
import sys
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from multiprocessing.connection import Connection
from threading import Lock
from typing import NamedTuple

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.routines.workers import fork_server
from snowpond.engine.runtime.session import Session

_MOST_IDLE = 8
_LOOK_FOR_CANCEL_MILLISECONDS = 50
_INHERITED_VARIABLES = ("LD_LIBRARY_PATH", "PYTHONHOME", "PYTHONPATH", "TMPDIR")
"""All that a worker gets of the server's environment: what Python needs in order to start."""


class Program(NamedTuple):
    language: str
    loader: str
    """`module:function`. The fork server calls it once, and it returns the `serve(connection)` that workers run."""


class _ForkServer:
    def __init__(self, loader: str) -> None:
        environment = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
        environment |= {"PYTHONUSERBASE": site.getuserbase(), "PYTHONUTF8": "1"}
        self._orders, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", fork_server.__file__, loader]
            self._process = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, env=environment, start_new_session=True
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def start_worker(self, number: int) -> Connection:
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # the connection will then read as closed
            socket.send_fds(self._orders, [fork_server.ORDER.pack(number)], [theirs.fileno()])
        ours.setblocking(True)
        return Connection(ours.detach())

    def kill_worker(self, number: int) -> None:
        try:
            self._orders.sendall(fork_server.ORDER.pack(number))
        except ConnectionError:  # it was killed itself, and has left its workers in its process group
            with suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)


class Worker:
    def __init__(self, program: Program, key: Hashable, parent: _ForkServer, number: int) -> None:
        self.program, self.key = program, key
        self.affinity: Hashable = None
        """What its borrower has prepared it for."""
        self.is_reusable = True
        self._parent, self._number = parent, number
        self._connection = parent.start_worker(number)
        self._readable = select.poll()
        self._readable.register(self._connection, select.POLLIN)

    @property
    def has_ended(self) -> bool:
        """For an idle worker, which has nothing else to say."""
        return bool(self._readable.poll(0))

    def exchange(self, session: Session, message: bytes) -> bytes:
        session.check_cancelled()
        with suppress(ConnectionError):  # `receive` will say so
            self._connection.send_bytes(message)
        return self.receive(session)

    def receive(self, session: Session) -> bytes:
        session.check_cancelled()
        while not self._readable.poll(_LOOK_FOR_CANCEL_MILLISECONDS):
            session.check_cancelled()
        try:
            return self._connection.recv_bytes()
        except (EOFError, OSError):
            message = f"{self.program.language} execution error: the worker process stopped unexpectedly"
            raise SqlError(message, Condition.EXTERNAL_ROUTINE, hint="The server's log may say why.") from None

    def kill(self) -> None:
        self._parent.kill_worker(self._number)
        self._connection.close()


class Pool:
    """Any thread may use it."""

    def __init__(self) -> None:
        self._fork_servers: dict[Program, _ForkServer] = {}
        self._idle: list[Worker] = []
        """The longest idle first."""
        self._numbers = count()
        self._lock = Lock()

    @contextmanager
    def borrow(self, program: Program, key: Hashable = None, affinity: Hashable = None) -> Iterator[Worker]:
        """Of the idle workers that fit, one with this `affinity` is preferred."""
        with self._lock:
            worker = self._take_idle(program, key, affinity) or self._start(program, key)
        try:
            yield worker
        except BaseException:
            worker.is_reusable = False
            raise
        finally:
            self._give_back(worker)

    def _take_idle(self, program: Program, key: Hashable, affinity: Hashable) -> Worker | None:
        fitting = [each for each in reversed(self._idle) if (each.program, each.key) == (program, key)]
        for worker in sorted(fitting, key=lambda each: each.affinity != affinity):
            self._idle.remove(worker)
            if not worker.has_ended:
                return worker
            worker.kill()
        return None

    def _start(self, program: Program, key: Hashable) -> Worker:
        if program not in self._fork_servers or not self._fork_servers[program].is_alive:
            self._fork_servers[program] = _ForkServer(program.loader)
        return Worker(program, key, self._fork_servers[program], next(self._numbers))

    def _give_back(self, worker: Worker) -> None:
        with self._lock:
            if worker.is_reusable:
                self._idle.append(worker)
            else:
                worker.kill()
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0).kill()


POOL = Pool()
