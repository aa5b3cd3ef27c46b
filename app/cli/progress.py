"""On a terminal, shows what a long statement is, how long it has run, and where it has moved the clock."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread
from time import monotonic

from rich.console import Console
from rich.text import Text

from snowpond.client import Client
from snowpond.engine.base.logs import visible
from snowpond.errors import Error
from snowpond.scripts import ScriptStatement

_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.2


class Progress:
    def __init__(self, url: str) -> None:
        self._url = url
        self._console = Console(stderr=True)
        self._clock_reader: Client | None = None

    @contextmanager
    def showing(self, statement: ScriptStatement) -> Iterator[None]:
        if not self._console.is_terminal:
            yield
            return
        ended = Event()
        watcher = Thread(target=self._watch, args=(statement, ended), name="snowpond-progress")
        watcher.start()
        try:
            yield
        finally:
            ended.set()
            watcher.join()

    def close(self) -> None:
        if self._clock_reader:
            self._clock_reader.close()

    def _watch(self, statement: ScriptStatement, ended: Event) -> None:
        started = monotonic()
        if ended.wait(_QUIET_SECONDS):
            return
        moves_clock = "SYSTEM$ADVANCE_CLOCK" in statement.text.upper()
        with self._console.status("") as status, suppress(Error):
            while not ended.is_set():
                detail = f"the clock is at {self._clock()}" if moves_clock else " ".join(statement.text.split())[:60]
                status.update(Text(f"{statement.place}  {monotonic() - started:.0f} s  {visible(detail)}"))
                ended.wait(_REFRESH_SECONDS)

    def _clock(self) -> str:
        self._clock_reader = self._clock_reader or Client(self._url)
        [(now,)] = self._clock_reader.execute("SELECT CURRENT_TIMESTAMP()")
        return f"{now:%Y-%m-%d %H:%M:%S}"
