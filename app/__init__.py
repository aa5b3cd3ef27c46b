"""Snowflake pipelines on a laptop. `Snowpond` and `Error` are the public API, and the rest is private."""

import sys

# `python -m snowpond` puts the working directory first on the path, and SQL may write files there. This is the first of
# our code to run, and `argv[0]` is "-m" only until Python has found the module.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] in ("snowpond", "-msnowpond") and not sys.flags.safe_path:
    del sys.path[0]

from snowpond.api import Snowpond
from snowpond.errors import Error

__all__ = ["Error", "Snowpond"]
