"""The snapshots of dbt-tests-adapter's basic suite."""

from dbt.tests.adapter.basic.test_snapshot_check_cols import TestSnapshotCheckCols  # noqa: F401
from dbt.tests.adapter.basic.test_snapshot_timestamp import TestSnapshotTimestamp  # noqa: F401
