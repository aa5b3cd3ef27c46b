"""The `snowpond` fixture."""

from collections.abc import Generator, Iterator
from typing import Any

import pytest

from snowpond.api import DEFAULT_CLOCK, Snowpond
from snowpond.failed_runs import FailureWatch

_BOOL: Any = "bool"
_RUNNING = pytest.StashKey[Snowpond]()
_MOST_FAILURES_SHOWN = 20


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
    """They are only a help, so the test's own failure matters more than one in finding them."""
    runs = FailureWatch(pond.url, is_required=False).since_start()
    for kind in sorted({run.kind for run in runs}, reverse=True):
        latest = [run for run in runs if run.kind == kind][-_MOST_FAILURES_SHOWN:]
        yield f"snowpond: failed {kind}{'es' if kind.endswith('sh') else 's'}", "\n".join(map(str, latest))
