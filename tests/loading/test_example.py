import gzip
import shutil
from decimal import Decimal
from pathlib import Path

from snowpond import Snowpond

EXAMPLE = Path(__file__).parents[2] / "examples" / "loading"


def test_the_hourly_load(tmp_path):
    bucket = shutil.copytree(EXAMPLE / "bucket", tmp_path / "bucket")
    with Snowpond(clock="2030-01-07T08:30:00Z", map_urls={"s3://city-bikes": bucket}) as pond:
        pond.run(EXAMPLE / "pipeline.sql")
        pond.run(EXAMPLE / "tour.sql")
        (bucket / "rides/later.csv.gz").write_bytes(gzip.compress(b"header\n5,13,2030-01-07 09:05:00,Park,15,0.10\n"))
        pond.advance("2 hours")

        takings = pond.sql("SELECT dock, takings FROM takings_by_dock ORDER BY dock")
        assert takings == [("Park", Decimal("4.50")), ("Quay, north", Decimal("3.00"))]
        assert pond.sql("SELECT * FROM riders ORDER BY rider") == [(11, 1, 10), (12, 2, 35), (13, 1, 15)]
        assert pond.sql("SELECT body FROM SNOWPOND.LOCAL.OUTBOX ORDER BY sent_at") == [
            ("3 rides loaded, 1 rejected",),
            ("1 rides loaded, 0 rejected",),
            ("0 rides loaded, 0 rejected",),
        ]
