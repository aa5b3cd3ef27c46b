"""`make soak` runs this for much longer."""

import os
import random
import time
from itertools import pairwise

import psycopg
from reliability.workload import FROZEN, UNFINISHED_RUNS, Workload, connect

from snowpond import Snowpond
from snowpond.engine.duck import database
from support.programs import OFTEN_CHECKPOINTING, ServerProcess

KILLS = int(os.environ.get("SOAK_KILLS", 3))
SEED = int(os.environ.get("SOAK_SEED", 1))


def test_sigkill_loses_nothing_repeats_nothing_and_tears_nothing(tmp_path):
    chance, workload = random.Random(SEED), Workload(tmp_path / "inbox")
    flags = ("--data", tmp_path / "store", *workload.flags)
    for life in range(KILLS):
        is_frozen = life % 3 != 1
        with ServerProcess(*flags, *(FROZEN if is_frozen else ()), program=OFTEN_CHECKPOINTING) as server:
            if life == 0:
                workload.define(server)
            elif is_frozen:
                with connect(server) as db:
                    assert not db.execute(UNFINISHED_RUNS).fetchall()
                    workload.check_whole(db)
            with workload.running(server):
                workload.wait_for(workload.acknowledged, order=chance.randint(1, 30), transfer=1, advance=1)
                time.sleep(chance.uniform(0, 0.3))  # so that the kill is not just after an answer
                server.process.kill()
            assert "Traceback" not in server.log
    with ServerProcess(*flags, *FROZEN) as server, connect(server) as db:
        workload.check_delivered(db)


def test_small_commits_do_not_pile_up_in_the_log_nor_wait_for_a_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "_COMMITS_PER_CHECKPOINT", 20)
    with Snowpond(data=tmp_path) as pond, psycopg.connect(pond.url) as reader, reader.cursor("unfinished") as cursor:
        pond.sql("CREATE TABLE t AS SELECT SEQ8() AS n FROM TABLE(GENERATOR(ROWCOUNT => 1000))")
        cursor.execute("SELECT a.n FROM t a, t b, t c").fetchone()
        sizes = []
        for number in range(60):
            pond.sql(f"INSERT INTO t VALUES ({number})")
            sizes.append(sum(log.stat().st_size for log in tmp_path.glob("*.wal*")))
        assert sum(later < earlier for earlier, later in pairwise(sizes)) >= 2
        assert len(cursor.fetchmany(200_000)) == 200_000
        assert pond.sql("SELECT COUNT(*) FROM t") == [(1060,)]
