"""The worker's way back to the server: for questions, for what a handler prints, and for what it logs."""

import io
import logging
from collections.abc import Mapping
from multiprocessing.connection import Connection
from threading import Lock
from traceback import format_exception
from typing import Any, TypeVar

from msgspec import msgpack

from snowpond.engine.features.python.messages import FromWorker, Logged, Printed

T = TypeVar("T")

_LEVELS = {"FATAL": 50, "ERROR": 40, "WARN": 30, "INFO": 20, "DEBUG": 10, "TRACE": 0}
_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime"}


class Server:
    """Any of a handler's threads may use it."""

    def __init__(self) -> None:
        self.connection: Connection
        self._sending, self._asking = Lock(), Lock()

    def tell(self, message: FromWorker) -> None:
        encoded = msgpack.encode(message)
        with self._sending:
            self.connection.send_bytes(encoded)

    def ask(self, question: FromWorker, answer: type[T]) -> T:
        with self._asking:
            self.tell(question)
            return msgpack.decode(self.connection.recv_bytes(), type=answer)


SERVER = Server()


class PrintedLines(io.RawIOBase):
    """Stands beneath `sys.stdout` and `sys.stderr`."""

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        for line in bytes(data).decode(errors="replace").splitlines():
            SERVER.tell(Printed(line))
        return len(data)


class LogForwarder(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        try:
            level = next(name for name, number in _LEVELS.items() if record.levelno >= number)
            SERVER.tell(Logged(level, encodable(record.getMessage()), record.name, _attributes(record)))
        except Exception:  # as in any handler, a bad call of a logger must not fail the program
            self.handleError(record)


def use_log_level(level: str) -> None:
    """A logger with a level of its own is not bound by this."""
    logging.root.setLevel(_LEVELS.get(level, logging.CRITICAL + 1))


def encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


def plain_attributes(attributes: Mapping[str, object]) -> dict[str, Any]:
    return {
        name: value if type(value) in (bool, int, float) else encodable(str(value))
        for name, value in attributes.items()
    }


def _attributes(record: logging.LogRecord) -> dict[str, Any]:
    extra = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
    attributes = {"code.filepath": record.pathname, "code.function": record.funcName, "code.lineno": record.lineno}
    if record.exc_info and (error := record.exc_info[1]):
        attributes["exception.type"], attributes["exception.message"] = type(error).__name__, str(error)
        attributes["exception.stacktrace"] = "".join(format_exception(error))
    return plain_attributes(attributes | extra)
