"""The `snowpond` fixture."""

from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import Any

import pytest

from snowpond.api import DEFAULT_CLOCK, Snowpond
from snowpond.errors import Error

_BOOL: Any = "bool"
_RUNNING = pytest.StashKey[Snowpond]()
_FAILURES = {
    "failed task runs": """
        SELECT scheduled_time, name, error_message FROM snowflake.account_usage.task_history
        WHERE state LIKE 'FAILED%' ORDER BY scheduled_time DESC, name LIMIT 20
    """,
    "failed refreshes": """
        SELECT data_timestamp, name, state_message FROM snowflake.account_usage.dynamic_table_refresh_history
        WHERE state = 'FAILED' ORDER BY data_timestamp DESC, name LIMIT 20
    """,
}


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("snowpond_clock", "where snowpond's frozen clock starts (ISO 8601)", default=DEFAULT_CLOCK)
    parser.addini("snowpond_strict", "have snowpond refuse what Snowflake refuses", type=_BOOL, default=False)
    parser.addini("snowpond_init", "a script, or a folder of them, that snowpond runs before each test")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "snowpond(clock=, strict=, init=, allow_paths=, map_urls=): how the snowpond fixture starts"
    )


@pytest.fixture
def snowpond(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Snowpond]:
    """A server with a new store and a frozen clock. SQL may use files in the project and in `tmp_path`."""
    config, root = request.config, request.config.rootpath
    options: dict[str, Any] = {
        "clock": config.getini("snowpond_clock"),
        "strict": config.getini("snowpond_strict"),
        "init": config.getini("snowpond_init") or None,
    }
    for marker in reversed(list(request.node.iter_markers("snowpond"))):  # the nearest has the last word
        if marker.args:
            raise TypeError("The snowpond marker takes only keyword arguments, such as strict=True")
        options |= marker.kwargs
    options["init"] = options["init"] and root / options["init"]
    options["map_urls"] = {url: root / path for url, path in options.get("map_urls", {}).items()}
    more_paths = (root / path for path in options.get("allow_paths", ()))
    options["allow_paths"] = [root, tmp_path_factory.getbasetemp(), *more_paths]
    with Snowpond(**options) as pond:
        request.node.stash[_RUNNING] = pond
        yield pond
        del request.node.stash[_RUNNING]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and (pond := item.stash.get(_RUNNING, None)):
        report.sections += _failure_sections(pond)
    return report


def _failure_sections(pond: Snowpond) -> Iterator[tuple[str, str]]:
    for title, query in _FAILURES.items():
        with suppress(Error):  # the test's own failure matters more than one in reporting it
            if rows := pond.sql(query):
                lines = (f"{time:%Y-%m-%d %H:%M:%S}  {name}: {message}" for time, name, message in reversed(rows))
                yield f"snowpond: {title}", "\n".join(lines)
