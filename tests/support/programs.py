"""Outside programs, and our own command."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SNOWPOND = [sys.executable, "-m", "snowpond"]


def require(program):
    """The path of a program on PATH, or of a file. Where it is absent the test is skipped, or in CI fails."""
    found = shutil.which(program) or (Path(program).is_absolute() and Path(program).exists() and str(program))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return found


def run_snowpond(*arguments, **options):
    """Run the command to its end."""
    options = {"capture_output": True, "text": True, "timeout": 120, **options}
    return subprocess.run([*SNOWPOND, *map(str, arguments)], check=False, **options)


def self_signed_certificate(folder):
    """The paths of a new certificate for 127.0.0.1, and of its key."""
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return folder / "cert", folder / "key"


OFTEN_CHECKPOINTING = [
    sys.executable,
    "-c",
    "from snowpond.cli import main; from snowpond.engine.duck import database;"
    "database._CONFIGURATION['checkpoint_threshold'] = '1MB'; main()",
]
"""snowpond, such that a short test meets checkpoints."""


class ServerProcess:
    """`snowpond serve` in a process of its own, on a free port."""

    def __init__(self, *flags, program=SNOWPOND, **options):
        self._program = program
        self._flags = list(map(str, flags))
        self._options = options

    def start(self):
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115
        command = [*self._program, "serve", "--port", "0", *self._flags]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=self._log, text=True, **self._options)
        self.ready_line = self.process.stdout.readline()
        assert "postgresql://" in self.ready_line, f"The server did not start: {self.log}"
        self.url = next(word for word in self.ready_line.split() if word.startswith("postgresql://"))

    @property
    def log(self):
        return os.pread(self._log.fileno(), 2**24, 0).decode()

    def stop(self, *, kill=False):
        """Returns the exit status."""
        (self.process.kill if kill else self.process.terminate)()
        try:
            return self.process.wait(15)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def restart(self, *, kill=False):
        self.stop(kill=kill)
        self._log.close()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop(kill=True)
        self._log.close()
