"""Random graphs with random failures, against a model of the rules."""

from collections import Counter
from dataclasses import dataclass
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snowpond import Snowpond

FINALIZER = 99
SCHEMAS = count()


@dataclass
class Node:
    after: list[int]
    failures: int
    """How many of its runs fail before one succeeds."""
    condition: bool
    resumed: bool


@st.composite
def graphs(draw):
    nodes = []
    for number in range(draw(st.integers(1, 9))):
        after = draw(st.sets(st.integers(0, number - 1), min_size=1, max_size=3)) if number else set()
        condition, resumed = (number == 0 or draw(st.integers(0, 7)) < 7 for _ in range(2))
        nodes.append(Node(sorted(after), draw(st.sampled_from([0, 0, 0, 1, 1, 2, 9])), condition, resumed))
    return nodes


def expected_rows(nodes, retries):
    """The state of each row, by attempt and task."""
    rows, latest, runs = {}, {}, Counter()
    for attempt in range(1, retries + 2):
        for number, node in enumerate(nodes):
            before = {latest.get(each) for each in node.after if nodes[each].resumed}
            if not node.resumed or latest.get(number) in ("SUCCEEDED", "condition false"):
                continue
            if before & {"FAILED", "behind a failure"}:
                latest[number] = "behind a failure"
            elif number and before != {"SUCCEEDED"}:
                latest[number] = None
                continue
            elif not node.condition:
                latest[number] = "condition false"
            else:
                runs[number] += 1
                latest[number] = "FAILED" if runs[number] <= node.failures else "SUCCEEDED"
            rows[attempt, number] = latest[number] if latest[number].isupper() else "SKIPPED"
        rows[attempt, FINALIZER] = "SUCCEEDED"
        if "FAILED" not in latest.values():
            break
    return rows


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as server:
        yield server


def deploy(pond, nodes, retries):
    """Each run writes to `trail` how many runs wrote there before it, and then fails if it is to."""
    pond.sql("CREATE TABLE trail (task INT, place INT)")
    for number, node in enumerate(nodes):
        after = ", ".join(f"t{each}" for each in node.after)
        links = f"AFTER {after}" if after else f"SCHEDULE = '1 HOUR' TASK_AUTO_RETRY_ATTEMPTS = {retries}"
        pond.sql(f"""
            CREATE TASK t{number} {links} WHEN {node.condition} AS BEGIN
                INSERT INTO trail SELECT {number}, COUNT(*) FROM trail;
                SELECT IFF(COUNT(*) > {node.failures}, '1', 'fail')::INT FROM trail WHERE task = {number};
            END""")
    pond.sql(f"CREATE TASK t{FINALIZER} FINALIZE = t0 AS INSERT INTO trail SELECT {FINALIZER}, COUNT(*) FROM trail")
    for number in [FINALIZER, *reversed([number for number, node in enumerate(nodes) if node.resumed])]:
        pond.sql(f"ALTER TASK t{number} RESUME")


@settings(max_examples=40)
@given(graphs(), st.integers(0, 2))
def test_a_graph_runs_in_order_with_one_final_row_for_each_task_and_attempt(pond, nodes, retries):
    schema = f"graph_{next(SCHEMAS)}"
    pond.sql(f"CREATE SCHEMA {schema}")
    deploy(pond, nodes, retries)
    pond.advance("1 hour")
    pond.sql("ALTER TASK t0 SUSPEND")

    history = pond.sql(f"""
        SELECT attempt_number, name, state
        FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(DATABASE_NAME => 'snowpond', SCHEMA_NAME => '{schema}'))""")
    rows = sorted(((attempt, int(name[1:])), state) for attempt, name, state in history)
    assert rows == sorted(expected_rows(nodes, retries).items())

    ran = [key for key, state in rows if state != "SKIPPED"]
    trail = pond.sql("SELECT task, place FROM trail ORDER BY task, place")
    by_task = sorted(ran, key=lambda key: key[::-1])
    assert [task for task, _ in trail] == [task for _, task in by_task]
    places = {key: place for key, (_, place) in zip(by_task, trail, strict=True)}
    for (attempt, task), place in places.items():
        for (other_attempt, other), other_place in places.items():
            waits_for_it = other != task and (task == FINALIZER or other in nodes[task].after)
            if other_attempt < attempt or (other_attempt == attempt and waits_for_it):
                assert other_place < place
