"""A drill, against the undisturbed runs that it would take one after another."""

import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import ENVIRONMENT, Figure, against, median_seconds
from snowpond import Snowpond

UPSETS = 24
_BODY = "\n".join(f"INSERT OVERWRITE INTO t VALUES ({number});" for number in range(UPSETS))
SCRIPT = f"""
    CREATE TABLE t (n INT);
    CREATE TASK fill SCHEDULE = '2 minutes' AS BEGIN
        {_BODY}
    END;
    ALTER TASK fill RESUME
"""


def measure() -> Iterator[Figure]:
    def drill() -> None:
        command = [sys.executable, "-m", "snowpond", "drill", "-"]
        ended = subprocess.run(command, input=SCRIPT, text=True, capture_output=True, env=ENVIRONMENT, check=True)
        assert ended.stdout == f"No finding in {UPSETS} upsets.\n"

    def undisturbed() -> None:
        with Snowpond() as pond:
            pond.sql(SCRIPT)
            pond.advance("1 hour")

    whole, one = median_seconds([drill, undisturbed], rounds=1)
    work = f"A drill of {UPSETS} upsets with its launch, against as many undisturbed runs with none"
    yield Figure(work, whole / (UPSETS * one), 1.2, against(whole, UPSETS * one))
