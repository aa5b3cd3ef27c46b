"""What every benchmark uses. A benchmark is a module here whose `measure()` yields `Figure`s."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from time import perf_counter
from typing import Any

import psycopg

Work = Callable[[], object]

BUILD = Path(__file__).parents[1] / "build"
ENVIRONMENT = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(BUILD / "bytecode")}
"""For child processes: their modules are compiled only once, as installed ones are."""


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    target: float | None
    """The most that `value` should be."""
    detail: str = ""

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"{self.target:g}{'' if self.value <= self.target else ', **missed**'}"
        return f"| {self.work} | {self.value:.2f} | {verdict} | {self.detail} |"


@dataclass(frozen=True)
class Served:
    url: str
    process: subprocess.Popen[str]
    connection: psycopg.Connection[Any]
    ready_line: str

    def sql(self, text: str) -> list[Any]:
        cursor = self.connection.execute(text.encode())
        return cursor.fetchall() if cursor.description else []

    def send(self, text: str) -> int:
        """Through libpq alone, which receives all the rows and makes no Python values of them. Gives their number."""
        result = self.connection.pgconn.exec_(text.encode())
        assert not result.error_message, result.error_message
        return result.ntuples


@contextmanager
def served(*flags: str) -> Iterator[Served]:
    """`snowpond serve` in a process of its own, and a libpq connection to it in `snowflake` style."""
    command = [sys.executable, "-m", "snowpond", "serve", "--port", "0", "--client-style", "snowflake", *flags]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, env=ENVIRONMENT
    ) as process:
        try:
            assert process.stdout
            ready_line = process.stdout.readline()
            url = next(word for word in ready_line.split() if word.startswith("postgresql://"))
            with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
                yield Served(url, process, connection, ready_line)
        finally:
            process.terminate()


def virtual_environment(name: str, *packages: str) -> Path | None:
    """The folder of programs of an environment under `build/`, or None if the packages cannot be installed."""
    uv, programs = Path(sys.executable).with_name("uv"), BUILD / name / "bin"
    try:
        if not programs.exists():
            subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, programs.parent], check=True)
        subprocess.run([uv, "pip", "install", "--quiet", "--python", programs / "python", *packages], check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return programs


def median_seconds(sides: Sequence[Work], *, rounds: int = 7, prepare: Work = lambda: None) -> list[float]:
    """The sides take turns, after one untimed turn each, and `prepare` precedes each turn."""
    times: list[list[float]] = [[] for _ in sides]
    for _ in range(rounds + 1):
        for side, seconds in zip(sides, times, strict=True):
            prepare()
            start = perf_counter()
            side()
            seconds.append(perf_counter() - start)
    return [median(seconds[1:]) for seconds in times]


def ratio(
    work: str, ours: Work, baseline: Work, *, target: float | None, rounds: int = 7, prepare: Work = lambda: None
) -> Figure:
    our_time, their_time = median_seconds([ours, baseline], rounds=rounds, prepare=prepare)
    return Figure(work, our_time / their_time, target, against(our_time, their_time))


def against(our_time: float, their_time: float) -> str:
    digits = 2 if min(our_time, their_time) < 0.01 else 0
    return f"{our_time * 1000:,.{digits}f} ms against {their_time * 1000:,.{digits}f} ms"


def added_memory(what: str, server: Served, work: Work, *, target: float) -> Figure:
    """Linux keeps the peak, and starts it afresh when told to."""
    title, process = f"Megabytes that {what} adds to the server", Path(f"/proc/{server.process.pid}")
    if not process.exists():
        return Figure(title, float("nan"), None, "measured only on Linux")

    def megabytes(field: str) -> float:
        return int((process / "status").read_text().partition(f"{field}:")[2].split()[0]) / 1024

    (process / "clear_refs").write_text("5")
    before = megabytes("VmRSS")
    work()
    return Figure(title, megabytes("VmHWM") - before, target)
