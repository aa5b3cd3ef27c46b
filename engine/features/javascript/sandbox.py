"""Runs a job in a worker process.

QuickJS's bindings cannot interrupt running code from outside, but a process can be killed. That also keeps a crash
away from the server, and lets each job have its session's time zone.
"""

import atexit
import json
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from selectors import EVENT_READ, DefaultSelector
from typing import Any, TypeAlias

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.features.javascript import worker
from snowpond.engine.features.routines.routine import Routine
from snowpond.engine.runtime.session import Session

Message: TypeAlias = Mapping[str, Any]

_MOST_IDLE = 2
_LOOK_FOR_CANCEL_SECONDS = 0.05


def run_job(
    session: Session, routine: Routine, job: str, inputs: object, answer: Callable[[Message], object] | None = None
) -> Any:
    """The value of one of the jobs in `jobs.js`. `answer` serves what the code asks on the way."""
    request = {
        "job": job,
        "inputs": inputs,
        "body": routine.body,
        "arguments": [{"name": each.name, "kind": each.type.kind} for each in routine.arguments],
        "columns": [{"name": each.name, "kind": each.type.kind} for each in routine.columns],
        "returns": routine.returns and routine.returns.kind,
        "zone": _zone_file(session.parameters["TIMEZONE"]),
        "now": session.engine.clock.now().timestamp() * 1000,
    }
    process = _Worker.take()
    try:
        reply = process.exchange(session, request)
        while answer and "question" in reply:
            reply = process.exchange(session, answer(reply))
    except BaseException:
        process.kill()
        raise
    process.release()
    if "failure" in reply:
        raise _failure(routine, reply["failure"])
    return reply["value"]


class _Worker:
    def __init__(self) -> None:
        spec = find_spec("_quickjs")
        assert spec and spec.origin
        command = [sys.executable, "-I", "-S", worker.__file__, str(Path(spec.origin).parent)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._selector = DefaultSelector()
        self._selector.register(self._replies, EVENT_READ)

    @staticmethod
    def take() -> "_Worker":
        with suppress(IndexError):
            while (idle := _idle().pop())._process.poll() is not None:
                idle.kill()
            return idle
        return _Worker()

    def release(self) -> None:
        if len(_idle()) < _MOST_IDLE:
            _idle().append(self)
        else:
            self.kill()

    def exchange(self, session: Session, message: object) -> Message:
        session.check_cancelled()
        with suppress(BrokenPipeError):
            self._requests.write(json.dumps(message).encode() + b"\n")
            self._requests.flush()
        while not self._selector.select(_LOOK_FOR_CANCEL_SECONDS):
            session.check_cancelled()
        if not (line := self._replies.readline()).endswith(b"\n"):
            raise invalid("JavaScript execution error: the engine stopped unexpectedly", Condition.EXTERNAL_ROUTINE)
        reply: Message = json.loads(line)
        return reply

    def kill(self) -> None:
        self._selector.close()
        with suppress(BrokenPipeError), self._process:
            self._process.kill()


@cache
def _idle() -> list[_Worker]:
    workers: list[_Worker] = []

    @atexit.register
    def kill_all() -> None:
        while workers:
            workers.pop().kill()

    return workers


@cache
def _zone_file(zone: str) -> str:
    """A value for TZ that does not depend on the system's having time zones."""
    file = files("tzdata").joinpath("zoneinfo", zone)
    return f":{file}" if file.is_file() else zone


def _failure(routine: Routine, failure: Message) -> SqlError:
    message, place = failure["message"], f" at {failure['place']}" if failure.get("place") else ""
    if statement := failure.get("statement"):
        message = f"Execution error in stored procedure {routine.name}{place}: {message}"
        return SqlError(message, Condition[statement["condition"]], hint=statement["hint"], code=statement["code"])
    if message == "InternalError: out of memory":
        limit = worker.MEMORY_LIMIT >> 20
        return invalid(
            f"JavaScript out of memory error: {routine.name} needs more than {limit} MB", Condition.OUT_OF_MEMORY
        )
    message = f"JavaScript execution error: Uncaught {message} in {routine.name}{place}"
    return SqlError(message, Condition.JAVASCRIPT_EXCEPTION)
