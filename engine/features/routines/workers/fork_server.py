"""Loads one `Program`, and forks a worker that runs it whenever the server asks for one.

An order is a worker's number. With a socket attached it starts that worker, and without one it kills it. When the
server is gone, however it ended, all workers are killed and their folders removed.
"""

import os
import shutil
import signal
import socket
import struct
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

ORDER = struct.Struct("Q")


def main(loader: str) -> None:
    orders = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    pids: dict[int, int] = {}
    with TemporaryDirectory(prefix="snowpond-workers-") as root:
        os.chdir(root)
        os.environ["HOME"] = root
        serve = resolve_name(loader)()
        try:
            while (received := socket.recv_fds(orders, ORDER.size, 1))[0]:
                [number], descriptors = ORDER.unpack(received[0]), received[1]
                folder = Path(root, str(number))
                if descriptors:
                    pids[number] = _start(serve, descriptors[0], folder, orders)
                else:
                    _kill(pids.pop(number))
                    shutil.rmtree(folder, ignore_errors=True)
        finally:
            for pid in pids.values():
                _kill(pid)


def _start(serve: Callable[[Connection], None], descriptor: int, folder: Path, orders: socket.socket) -> int:
    """The worker starts in a new, empty folder."""
    folder.mkdir(parents=True)
    if pid := os.fork():
        os.close(descriptor)
        return pid
    try:
        orders.close()
        os.chdir(folder)
        with suppress(EOFError, ConnectionError):  # the server has no more use for it
            serve(Connection(descriptor))
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(0)


def _kill(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


if __name__ == "__main__":
    main(sys.argv[1])
