"""The unattended work that failed, as the histories of a server tell it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from snowpond.errors import Error

if TYPE_CHECKING:
    from snowpond.client import Client

_QUERIES = {
    "task run": "SELECT completed_time, name, error_message FROM snowflake.account_usage.task_history "
    "WHERE state LIKE 'FAILED%%' AND completed_time >= %s::TIMESTAMP_LTZ",
    "refresh": "SELECT refresh_end_time, name, state_message "
    "FROM snowflake.account_usage.dynamic_table_refresh_history "
    "WHERE state = 'FAILED' AND refresh_end_time >= %s::TIMESTAMP_LTZ",
    "load": "SELECT last_load_time, file_name, first_error_message FROM snowflake.account_usage.copy_history "
    "WHERE status ILIKE 'load_failed' AND last_load_time >= %s::TIMESTAMP_LTZ",
    "alert": "SELECT completed_time, name, sql_error_message FROM snowflake.account_usage.alert_history "
    "WHERE state LIKE '%%FAILED' AND completed_time >= %s::TIMESTAMP_LTZ",
}
_EVER = datetime(1970, 1, 1, tzinfo=UTC)


class FailedRun(NamedTuple):
    ended: datetime
    kind: str
    name: str
    message: str

    def __str__(self) -> str:
        return f"{self.ended:%Y-%m-%d %H:%M:%S}  {self.name}: {self.message}"


def failed_runs(client: "Client", since: datetime = _EVER) -> list[FailedRun]:
    """Oldest first."""
    return sorted(
        FailedRun(ended, kind, name, message or "")
        for kind, query in _QUERIES.items()
        for ended, name, message in client.execute(query, values=[since.isoformat()])
    )


class FailureWatch:
    """What fails on a server from now on. It asks in a session of its own, which no script's USE ROLE can blind."""

    def __init__(self, url: str, *, is_required: bool) -> None:
        """Unless it `is_required`, a server that does not tell is no error."""
        self._url = url
        self._tolerated = () if is_required else (Error,)
        self._start = _EVER
        self._earlier: Counter[FailedRun] = Counter()

    def start(self) -> None:
        """A new store needs none. On a frozen clock, earlier failures may share the present instant."""
        with suppress(*self._tolerated), self._connected() as client:
            [(self._start,)] = client.execute("SELECT CURRENT_TIMESTAMP()")
            self._earlier = Counter(failed_runs(client, self._start))

    def since_start(self) -> list[FailedRun]:
        with suppress(*self._tolerated), self._connected() as client:
            return list((Counter(failed_runs(client, self._start)) - self._earlier).elements())
        return []

    def _connected(self) -> "closing[Client]":
        from snowpond.client import Client

        return closing(Client(self._url))


def summarised(runs: list[FailedRun]) -> Iterator[str]:
    """A line for each cause, with the time when it first came."""
    counts = Counter(run[1:] for run in runs)
    for run in runs:
        if count := counts.pop(run[1:], None):
            yield f"Failed {run.kind}{f', {count:,} times from' if count > 1 else ' at'} {run}"
