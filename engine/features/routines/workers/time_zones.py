"""A worker runs in its session's time zone."""

import os
import time
from functools import cache
from importlib.resources import files


def use_time_zone(zone: str) -> None:
    os.environ["TZ"] = _zone_file(zone)
    time.tzset()


@cache
def _zone_file(zone: str) -> str:
    """A value for TZ that does not depend on the system's having time zones."""
    file = files("tzdata").joinpath("zoneinfo", zone)
    return f":{file}" if file.is_file() else zone
