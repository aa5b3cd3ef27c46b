"""What an earlier release loaded does not load again. `make guard FROM=<commit>` has that commit do the loading."""

import os
import shutil
import subprocess

from snowpond import Snowpond
from snowpond.engine.features.loading.stages import legacy_checksums, versions

EARLIER = os.environ.get("EARLIER_RELEASE")
CLOCK = "2030-01-07T00:00:00Z"
# gzip cannot shrink these, and so their compressed files have one CRC-32.
TWINS = "1,山田太郎,東京都渋谷区神南,営業部長,承認済み\n", "2,鈴木花子,大阪府北区梅田町,経理課長,却下済み\n"
BUILD = """
    ALTER ACCOUNT SET MAX_DATA_EXTENSION_TIME_IN_DAYS = 90;
    CREATE TABLE copied (n INT); CREATE TABLE piped (n INT);
    CREATE FILE FORMAT f ERROR_ON_COLUMN_COUNT_MISMATCH = FALSE;
    CREATE STAGE own FILE_FORMAT = f DIRECTORY = (ENABLE = TRUE);
    CREATE STAGE inbox URL = 'file://{folder}/' FILE_FORMAT = f;
    PUT file://{folder}/plain.csv @own/early/;
    CREATE PIPE inner_feed AUTO_INGEST = TRUE AS COPY INTO piped FROM @own;
    CREATE PIPE outer_feed AUTO_INGEST = TRUE AS COPY INTO piped FROM @inbox;
    PUT file://{folder}/*.csv @own;
    COPY INTO copied FROM @own; COPY INTO copied FROM @inbox;
    ALTER STAGE own REFRESH; CREATE STREAM arrivals ON STAGE own;
    SELECT SYSTEM$ADVANCE_CLOCK('20 days')
"""
GO_ON = """
    SELECT SYSTEM$ADVANCE_CLOCK('1 minute');
    COPY INTO copied FROM @own; COPY INTO copied FROM @inbox; ALTER STAGE own REFRESH;
    SELECT (SELECT SUM(n) FROM copied), (SELECT SUM(n) FROM piped), (SELECT COUNT(*) FROM arrivals)
"""


def test_loaded_files_stay_loaded_and_changed_ones_load(tmp_path, monkeypatch):
    folder, store = tmp_path / "in", tmp_path / "store"
    folder.mkdir()
    (folder / "plain.csv").write_text("100\n")
    (folder / "twin.csv").write_text(TWINS[0], encoding="utf-8")
    build = BUILD.format(folder=folder)
    if EARLIER:
        flags = ["--data", store, "--clock", CLOCK, "--allow-path", folder]
        subprocess.run([f"{EARLIER}/.venv/bin/snowpond", "run", *flags, "-"], input=build.encode(), check=True)
    else:
        with monkeypatch.context() as patch, Snowpond(data=store, clock=CLOCK, allow_paths=[folder]) as pond:
            patch.setattr(versions, "checksum_of", legacy_checksums.checksum_of)
            patch.setattr(legacy_checksums, "is_legacy", lambda checksum: False)
            pond.sql(build)
    shutil.copytree(store, tmp_path / "restored", copy_function=shutil.copy)
    with Snowpond(data=tmp_path / "restored", clock=CLOCK, allow_paths=[folder]) as pond:
        assert pond.sql(GO_ON) == [(302, 101, 0)]
        pond.sql(f"REMOVE @own/plain; LIST @own; PUT file://{folder}/*.csv @own OVERWRITE = TRUE")
        assert pond.sql(GO_ON)[0][0] == 302
    (tmp_path / "twin.csv").write_text(TWINS[1], encoding="utf-8")
    with Snowpond(data=store, clock=CLOCK, allow_paths=[tmp_path]) as pond:
        pond.sql(f"PUT file://{tmp_path}/twin.csv @own OVERWRITE = TRUE")
        assert pond.sql(GO_ON) == [(304, 103, 2)]
