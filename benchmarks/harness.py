"""What every benchmark uses. A benchmark is a module here whose `measure()` yields `Figure`s."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from statistics import median
from time import perf_counter
from typing import Any

import psycopg

Work = Callable[[], object]


@dataclass(frozen=True)
class Figure:
    work: str
    value: float
    target: float | None
    """The most that `value` should be."""
    detail: str = ""

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"{self.target:g}{'' if self.value <= self.target else ', missed'}"
        return f"| {self.work} | {self.value:.2f} | {verdict} | {self.detail} |"


@dataclass(frozen=True)
class Served:
    url: str
    pid: int
    connection: psycopg.Connection[Any]

    def sql(self, text: str) -> list[Any]:
        cursor = self.connection.execute(text.encode())
        return cursor.fetchall() if cursor.description else []


@contextmanager
def served(*flags: str) -> Iterator[Served]:
    """`snowpond serve` in a process of its own, and a libpq connection to it in `snowflake` style."""
    command = [sys.executable, "-m", "snowpond", "serve", "--port", "0", "--client-style", "snowflake", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert process.stdout
            url = next(word for word in process.stdout.readline().split() if word.startswith("postgresql://"))
            with psycopg.connect(url, autocommit=True, prepare_threshold=None) as connection:
                yield Served(url, process.pid, connection)
        finally:
            process.terminate()


def ratio(
    work: str, ours: Work, baseline: Work, *, target: float | None, rounds: int = 7, prepare: Work = lambda: None
) -> Figure:
    """The ratio of the median times. The sides take turns, after one untimed turn each, and `prepare` precedes each."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(rounds + 1):
        for side, seconds in zip((ours, baseline), times, strict=True):
            prepare()
            start = perf_counter()
            side()
            seconds.append(perf_counter() - start)
    our_time, their_time = (median(seconds[1:]) for seconds in times)
    return Figure(work, our_time / their_time, target, f"{our_time * 1000:,.1f} ms against {their_time * 1000:,.1f} ms")
