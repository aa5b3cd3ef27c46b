"""Random work on three connections, against a model in plain Python."""

from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count

import psycopg
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from snowpond import Snowpond

CONNECTIONS = st.integers(0, 2)
KEYS = st.integers(0, 3)
VALUES = st.sampled_from([None, 1, 2])
STREAMS = st.sampled_from(["standard", "appends", "on_view"])


@dataclass
class Commit:
    rows: dict
    """Values by row id."""
    query_id: str
    time: str


@dataclass
class Open:
    began_at: int
    writes: dict = field(default_factory=dict)
    """Values by row id, and None for a deleted row."""
    locks: set = field(default_factory=set)
    readings: dict = field(default_factory=dict)


def sql(value):
    return "NULL" if value is None else str(value)


class Pipeline(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.pond = self.stack.enter_context(Snowpond())
        self.pond.sql("""
            CREATE TABLE t (k INT, v INT);
            CREATE TABLE sink (k INT, v INT, action TEXT, is_update BOOLEAN);
            CREATE VIEW low AS SELECT k, v FROM t WHERE k < 2;
            CREATE STREAM standard ON TABLE t;
            CREATE STREAM appends ON TABLE t APPEND_ONLY = TRUE;
            CREATE STREAM on_view ON VIEW low
        """)
        self.connections = [self.connect() for _ in range(3)]
        self.open = [None] * 3
        self.row_ids = count()
        self.offsets = {"standard": 0, "appends": 0, "on_view": 0}
        self.commits = []
        self.note_commit(0, {})

    def teardown(self):
        self.stack.close()

    def connect(self):
        connection = psycopg.connect(self.pond.url, autocommit=True)
        self.stack.callback(connection.close)
        connection.execute("ALTER SESSION SET LOCK_TIMEOUT = 0")
        return connection

    def ask(self, who, text):
        return Counter(self.connections[who].execute(text).fetchall())

    def note_commit(self, who, rows):
        if not self.commits:
            self.connections[who].execute("SELECT 1")
        [(query_id, time)] = self.ask(who, "SELECT LAST_QUERY_ID(), CURRENT_TIMESTAMP()")
        self.commits.append(Commit(rows, query_id, time.isoformat()))

    def visible(self, who):
        rows = self.commits[-1].rows | (self.open[who].writes if self.open[who] else {})
        return {row_id: row for row_id, row in rows.items() if row}

    def is_refused(self, who, lock, text):
        if not any(other and index != who and lock in other.locks for index, other in enumerate(self.open)):
            if self.open[who]:
                self.open[who].locks.add(lock)
            return False
        with pytest.raises(psycopg.errors.LockNotAvailable):
            self.connections[who].execute(text)
        return True

    def write(self, who, text, writes, lock=None):
        if lock and self.is_refused(who, lock, text):
            return
        self.connections[who].execute(text)
        if self.open[who]:
            self.open[who].writes |= writes
        else:
            self.note_commit(who, {i: row for i, row in (self.commits[-1].rows | writes).items() if row})

    def changes(self, stream, after, until):
        if stream == "appends":
            born = (
                row
                for index in range(after + 1, until + 1)
                for row_id, row in self.commits[index].rows.items()
                if row_id not in self.commits[index - 1].rows
            )
            return Counter((*row, "INSERT", False) for row in born)
        old, new = (
            {i: row for i, row in self.commits[index].rows.items() if stream == "standard" or row[0] < 2}
            for index in (after, until)
        )
        return Counter(
            (*row, action, row_id in other)
            for one, other, action in ((old, new, "DELETE"), (new, old, "INSERT"))
            for row_id, row in one.items()
            if other.get(row_id) != row
        )

    def span(self, who, stream):
        offset, transaction = self.offsets[stream], self.open[who]
        return offset, max(offset, transaction.began_at if transaction else len(self.commits) - 1)

    @rule(who=CONNECTIONS, rows=st.lists(st.tuples(KEYS, VALUES), min_size=1, max_size=3))
    def insert(self, who, rows):
        values = ", ".join(f"({k}, {sql(v)})" for k, v in rows)
        self.write(who, f"INSERT INTO t VALUES {values}", {next(self.row_ids): row for row in rows})

    @rule(who=CONNECTIONS, key=KEYS, new_key=KEYS, value=VALUES)
    def update(self, who, key, new_key, value):
        writes = {i: (new_key, value) for i, row in self.visible(who).items() if row[0] == key}
        self.write(who, f"UPDATE t SET k = {new_key}, v = {sql(value)} WHERE k = {key}", writes, "t")

    @rule(who=CONNECTIONS, key=KEYS)
    def delete(self, who, key):
        writes = {i: None for i, row in self.visible(who).items() if row[0] == key}
        self.write(who, f"DELETE FROM t WHERE k = {key}", writes, "t")

    @rule(who=CONNECTIONS, key=KEYS, value=VALUES)
    def merge(self, who, key, value):
        matches = [i for i, row in self.visible(who).items() if row[0] == key] or [next(self.row_ids)]
        text = f"""
            MERGE INTO t USING (SELECT {key} AS k, {sql(value)} AS v) s ON t.k = s.k
            WHEN MATCHED THEN UPDATE SET v = s.v WHEN NOT MATCHED THEN INSERT VALUES (s.k, s.v)
        """
        self.write(who, text, dict.fromkeys(matches, (key, value)), "t")

    @rule(who=CONNECTIONS)
    def fail(self, who):
        with pytest.raises(psycopg.errors.DivisionByZero):
            self.connections[who].execute("INSERT INTO t SELECT column1, 1 / column1 FROM VALUES (1), (0)")

    @rule(who=CONNECTIONS)
    def begin(self, who):
        self.connections[who].execute("BEGIN")
        self.open[who] = self.open[who] or Open(len(self.commits) - 1)

    @rule(who=CONNECTIONS)
    def commit(self, who):
        self.connections[who].execute("COMMIT")
        rows, transaction, self.open[who] = self.visible(who), self.open[who], None
        for stream in transaction.locks - {"t"} if transaction else ():
            self.offsets[stream] = transaction.readings[stream][1]
        self.note_commit(who, rows)

    @rule(who=CONNECTIONS)
    def roll_back(self, who):
        self.connections[who].execute("ROLLBACK")
        self.open[who] = None

    @rule(who=CONNECTIONS, stream=STREAMS)
    def consume(self, who, stream):
        text = f"INSERT INTO sink SELECT k, v, METADATA$ACTION, METADATA$ISUPDATE FROM {stream}"
        transaction = self.open[who]
        is_again = transaction and stream in transaction.locks
        if self.is_refused(who, stream, text):
            return
        span = transaction.readings[stream] if is_again else self.span(who, stream)
        assert self.connections[who].execute(text).rowcount == self.changes(stream, *span).total()
        if transaction:
            transaction.readings[stream] = span
        else:
            self.offsets[stream] = span[1]

    @rule(who=CONNECTIONS)
    def read_everything(self, who):
        assert self.ask(who, "SELECT * FROM t") == Counter(self.visible(who).values())
        for stream in self.offsets:
            span = self.span(who, stream)
            span = self.open[who].readings.setdefault(stream, span) if self.open[who] else span
            expected = self.changes(stream, *span)
            assert self.ask(who, f"SELECT k, v, METADATA$ACTION, METADATA$ISUPDATE FROM {stream}") == expected
            if expected and not self.open[who]:
                assert self.ask(who, f"SELECT SYSTEM$STREAM_HAS_DATA('{stream}')") == {(True,): 1}

    @rule(who=CONNECTIONS, back=st.integers(1, 30))
    def travel(self, who, back):
        index = max(len(self.commits) - back, 0)
        commit = self.commits[index]
        point = f"AT(STATEMENT => '{commit.query_id}')"
        assert self.ask(who, f"SELECT * FROM t {point}") == Counter(commit.rows.values())
        last_then = [each for each in self.commits if each.time == commit.time][-1]
        by_time = f"SELECT * FROM t AT(TIMESTAMP => '{commit.time}'::TIMESTAMP_LTZ)"
        assert self.ask(who, by_time) == Counter(last_then.rows.values())
        if index and not self.open[who]:
            changes = f"SELECT k, v, METADATA$ACTION, METADATA$ISUPDATE FROM t CHANGES(INFORMATION => DEFAULT) {point}"
            assert self.ask(who, changes) == self.changes("standard", index, len(self.commits) - 1)

    @rule()
    def let_time_pass(self):
        self.pond.advance("1 minute")


TestPipeline = Pipeline.TestCase
TestPipeline.settings = settings(max_examples=40, stateful_step_count=50)
