"""One run of dbt: a child process in a folder of its own, which connects back through a private listener."""

import json
import os
import secrets
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, NamedTuple

from snowpond.engine.base.dialect import Dialect
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.runtime.loopback import Address, LoopbackListener
from snowpond.engine.runtime.session import Session
from snowpond.scheduler.dbt.commands import Command
from snowpond.scheduler.dbt.files import PASSWORD_VARIABLE, write_project
from snowpond.scheduler.dbt.project import DbtProject, require_dbt
from snowpond.scheduler.jobs import CURRENT_JOB

_DBT = (sys.executable, "-c", "from dbt.cli.main import cli; cli(prog_name='dbt')")
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH")
_INHERITED = ("PYTHONHOME", "HOME", "SYSTEMROOT", "TMPDIR")
_SETTINGS = {
    "DO_NOT_TRACK": "1",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "DBT_VERSION_CHECK": "false",
    "DBT_PROFILES_DIR": ".",
    "DBT_LOG_FORMAT": "json",
    "DBT_LOG_LEVEL_FILE": "none",
    "DBT_USE_COLORS": "false",
    "PYTHONSAFEPATH": "1",  # neither dbt nor a process that it starts can import a file of the project
    "PYTHONUTF8": "1",
}
_CANCEL_LATENCY_SECONDS = 0.05
_LONGEST_MESSAGE = 4000


class Line(NamedTuple):
    text: str
    is_error: bool


class DbtSessions:
    """The sessions that dbt opens. They start with the user, role and warehouse of the session that started dbt."""

    def __init__(self, caller: Session) -> None:
        self._caller = caller
        self._job = CURRENT_JOB.get(None)

    def on_connect(self, session: Session) -> None:
        session.use_principal(self._caller.principal)
        session.use_warehouse(self._caller.warehouse)
        session.attachments.put(self)
        if self._job:
            CURRENT_JOB.set(self._job)

    def branch_ids(self) -> list[int]:
        sessions = list(self._caller.engine.sessions.values())
        return [each.branch_id for each in sessions if each.attachments.get(DbtSessions) is self]


def run_dbt(session: Session, project: DbtProject, command: Command) -> str:
    """Gives what dbt printed, or raises its errors. Either way, the process, its sessions and its files are gone."""
    require_dbt()
    engine, dbt_sessions = session.engine, DbtSessions(session)
    if session.attachments.get(DbtSessions):
        raise invalid("A dbt project cannot be run from within the run of one", Condition.WRONG_STATE)
    if (open_loopback := engine.service(LoopbackListener).open) is None:
        raise unsupported("Running dbt without a server")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(dir=engine.store.folder.scratch)))
        output = stack.enter_context(TemporaryFile(dir=engine.store.folder.scratch))
        password = secrets.token_hex()

        @cache
        def listen(protocol: Dialect) -> Address:
            return stack.enter_context(open_loopback(protocol, password, dbt_sessions.on_connect))

        write_project(project.live.files, folder, listen)
        stack.enter_context(engine.locks.waiting(session.branch_id, dbt_sessions.branch_ids))
        target = {"DBT_TARGET": project.default_target} if project.default_target else {}
        variables = {**target, **command.variables, **_SETTINGS, PASSWORD_VARIABLE: password}
        status = _run_process(session, [*command.name.split(), *command.arguments], folder, variables, output)
        output.seek(0)
        lines = list(_lines(line.decode(errors="replace").replace(f"{folder}{os.sep}", "") for line in output))
    if status:
        raise _failure(command, status, lines)
    return "\n".join(line.text for line in lines)


def _run_process(
    session: Session, words: list[str], folder: Path, variables: Mapping[str, str], output: IO[bytes]
) -> int:
    with subprocess.Popen(
        [*_DBT, *words],
        cwd=folder,
        env={**_inherited_variables(), **variables},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,  # the terminal's Ctrl-C is the server's to handle
    ) as process:
        try:
            while process.poll() is None:
                session.cancelled.wait(_CANCEL_LATENCY_SECONDS)
                session.check_cancelled()
        finally:
            process.kill()
    return process.returncode


def _inherited_variables() -> dict[str, str]:
    """A relative folder in a search path is left out, since for dbt it would lie in the project."""
    variables = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    for name in _SEARCH_PATHS:
        if folders := [each for each in os.environ.get(name, "").split(os.pathsep) if Path(each).is_absolute()]:
            variables[name] = os.pathsep.join(folders)
    return variables


def _lines(output: Iterable[str]) -> Iterator[Line]:
    """dbt's events are JSON. Anything else comes from before it could log, such as the answer to a wrong flag."""
    for text in output:
        line = Line(text.rstrip(), is_error=True)
        with suppress(ValueError, LookupError, TypeError):
            event = json.loads(text)["info"]
            line = Line(event["msg"], event["level"] == "error")
        yield line


def _failure(command: Command, status: int, lines: Iterable[Line]) -> SqlError:
    errors = "\n".join(line.text.strip() for line in lines if line.is_error and line.text.strip())
    message = errors[:_LONGEST_MESSAGE] or f"it ended with status {status}"
    return SqlError(f"dbt {command.name} failed: {message}", Condition.EXTERNAL_ROUTINE)
