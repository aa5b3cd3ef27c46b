"""`make guard FROM=<commit>` has an earlier commit build the store, with its own scripts if it has them."""

import os
import subprocess
from pathlib import Path

import duckdb
import pytest

from snowpond import Snowpond
from snowpond.engine.model.objects import KINDS
from snowpond.engine.storage import folder
from support.cases.playing import play
from support.cases.reading import read_cases
from support.programs import ROOT, SNOWPOND

EARLIER = os.environ.get("EARLIER_RELEASE")
SCRIPTS = "tests/reliability/store"


def test_a_store_with_every_kind_of_object_opens_and_goes_on(tmp_path):
    command = [f"{EARLIER}/.venv/bin/snowpond"] if EARLIER else SNOWPOND
    scripts = next(path for root in (EARLIER or ROOT, ROOT) if (path := Path(root, SCRIPTS)).exists())
    flags = ["--data", tmp_path / "store", "--clock", "2030-01-07T00:00:00Z"]
    subprocess.run([*command, "run", *flags, scripts / "build.sql"], check=True, stdout=subprocess.DEVNULL)
    with duckdb.connect(tmp_path / "store/snowpond.duckdb", read_only=True) as store:
        collections = {name for (name,) in store.execute("SELECT DISTINCT collection FROM documents").fetchall()}
    [case] = read_cases(scripts / "check.sql")
    play(case, tmp_path)
    if not EARLIER:
        assert {f"catalog/{kind}" for kind in KINDS} <= collections, "Add the new kind to both scripts"


def test_a_migration_runs_once_and_whole(tmp_path, monkeypatch):
    def rename(cursor):
        cursor.run("""UPDATE documents SET body = replace(body, '"name":"T"', '"name":"TT"')""")

    def rename_and_fail(cursor):
        rename(cursor)
        cursor.run("SELECT error('cut short')")

    with Snowpond(data=tmp_path) as pond:
        pond.sql("CREATE TABLE t AS SELECT 1 AS n")
    released = folder.MIGRATIONS
    monkeypatch.setattr(folder, "MIGRATIONS", (*released, rename_and_fail))
    with pytest.raises(Exception, match="cut short"), Snowpond(data=tmp_path):
        pass
    monkeypatch.setattr(folder, "MIGRATIONS", released)
    with Snowpond(data=tmp_path) as pond:
        assert pond.sql("SELECT n FROM t") == [(1,)]
    monkeypatch.setattr(folder, "MIGRATIONS", (*released, rename))
    for name in ("tt", "t"):
        with Snowpond(data=tmp_path) as pond:
            assert pond.sql(f"SELECT n FROM {name}; CREATE OR REPLACE TABLE t AS SELECT 2 AS n; SELECT n FROM t") == [
                (2,)
            ]
