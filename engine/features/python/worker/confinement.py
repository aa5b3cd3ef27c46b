"""Stops a handler from doing what Snowflake would not let it do: use the network, start programs, write to any file.

It stands on Python's audit hooks, which native code can pass by. So it catches accidents, and is no defence.
"""

import os
import resource
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from snowpond.engine.features.python.messages import MEMORY_LIMIT

_NETWORK = frozenset(
    f"socket.{call}"
    for call in ("bind", "connect", "sendto", "getaddrinfo", "gethostbyname", "gethostbyaddr", "getnameinfo")
)
_PROGRAMS = frozenset(
    {
        "subprocess.Popen",
        *(f"os.{call}" for call in ("system", "exec", "spawn", "posix_spawn", "fork", "forkpty", "killpg")),
    }
)
_WRITES = {
    **{f"os.{call}": (0,) for call in ("mkdir", "remove", "rmdir", "truncate", "chmod", "chown", "utime")},
    "os.rename": (0, 1),
    "os.link": (0, 1),
    "os.symlink": (1,),
    "shutil.rmtree": (0,),
    "sqlite3.connect": (0,),
}
"""Which arguments of each event are paths that it changes."""
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC


def forbid_network() -> None:
    """For the fork server, before it imports any library. Only a pair of local sockets is let through, for asyncio."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NETWORK or (event == "socket.__new__" and arguments[1] in (socket.AF_INET, socket.AF_INET6)):
            raise PermissionError("A Python routine cannot open sockets or use the network")

    sys.addaudithook(audit)


class Confinement:
    """From its creation on, the process can start no other, and write only in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        self._is_lifted = False
        _, highest = resource.getrlimit(resource.RLIMIT_DATA)
        if sys.platform == "linux" and (highest == resource.RLIM_INFINITY or highest > MEMORY_LIMIT):
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
        sys.addaudithook(self._audit)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """For the worker's own housekeeping, while no handler runs."""
        self._is_lifted = True
        try:
            yield
        finally:
            self._is_lifted = False

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _WRITES:
            for index in _WRITES[event]:
                self._check_write(arguments[index])
        elif event == "open":
            if arguments[2] & _WRITING:
                self._check_write(arguments[0])
        elif event in _PROGRAMS or (event == "os.kill" and arguments[0] != os.getpid()):
            raise PermissionError("A Python routine cannot start or signal other programs")

    def _check_write(self, path: int | str | bytes | os.PathLike[str]) -> None:
        if self._is_lifted or isinstance(path, int):  # a descriptor was checked when it was opened
            return
        name = os.fsdecode(path)
        if name != os.devnull and not Path(name).resolve().is_relative_to(self._folder):
            raise PermissionError(f"A Python routine can write only in tempfile.gettempdir(), and not to {name!r}")
