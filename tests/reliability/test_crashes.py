"""`make soak` runs this for much longer."""

import os
import random
import time

from reliability.workload import FROZEN, UNFINISHED_RUNS, Workload, connect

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
