"""Snowflake pipelines on a laptop. `Snowpond` and `Error` are the public API, and the rest is private."""

from snowpond.api import Snowpond
from snowpond.errors import Error

__all__ = ["Error", "Snowpond"]
