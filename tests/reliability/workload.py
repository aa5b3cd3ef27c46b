"""A pipeline under constant load, which knows what the server has acknowledged and so what it must hold."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count
from threading import Condition

import psycopg

ROWS = 300
"""Of each order. They are padded, so that checkpoints come often."""
DEFINITION = """
CREATE TABLE orders (id INT, padding VARCHAR);
CREATE TABLE shipped (id INT);
CREATE TABLE billed (id INT);
CREATE TABLE transfers (id INT);
CREATE TABLE balances AS SELECT column1 AS account, 0::INT AS amount FROM VALUES ('from'), ('to');
CREATE TABLE arrivals (id INT);

CREATE STREAM new_orders ON TABLE orders;
CREATE TASK ship WAREHOUSE = compute_wh SCHEDULE = '1 second' AS
BEGIN
  BEGIN TRANSACTION;
  INSERT INTO shipped SELECT id FROM new_orders;
  INSERT INTO billed SELECT id FROM new_orders;
  COMMIT;
END;
ALTER TASK ship RESUME;

CREATE DYNAMIC TABLE order_sizes TARGET_LAG = '1 second' WAREHOUSE = compute_wh REFRESH_MODE = INCREMENTAL AS
  SELECT id, COUNT(*) AS size FROM orders GROUP BY id;

CREATE TABLE noticed (id INT);
CREATE ALERT even_order IF (EXISTS (SELECT DISTINCT id FROM orders WHERE id % 2 = 0)) THEN
  INSERT INTO noticed SELECT id FROM TABLE(RESULT_SCAN(SNOWFLAKE.ALERT.GET_CONDITION_QUERY_UUID()));
ALTER ALERT even_order RESUME;

CREATE STAGE inbox URL = 's3://inbox/';
CREATE PIPE arriving AUTO_INGEST = TRUE AS COPY INTO arrivals FROM @inbox PATTERN = '.*[.]csv';

CREATE EXTERNAL TABLE landed (id INT AS (VALUE:c1::INT)) LOCATION = @inbox FILE_FORMAT = (TYPE = CSV);
CREATE STREAM newly_landed ON EXTERNAL TABLE landed INSERT_ONLY = TRUE;
CREATE TABLE collected (id INT);
CREATE TASK collect WAREHOUSE = compute_wh SCHEDULE = '1 second' AS INSERT INTO collected SELECT id FROM newly_landed;
ALTER TASK collect RESUME;
"""
UNFINISHED_RUNS = """
SELECT query_id FROM TABLE(INFORMATION_SCHEMA.TASK_HISTORY(RESULT_LIMIT => 10000)) WHERE state = 'EXECUTING' UNION ALL
SELECT name FROM TABLE(INFORMATION_SCHEMA.ALERT_HISTORY()) WHERE state = 'EXECUTING' UNION ALL
SELECT root_task_name FROM TABLE(INFORMATION_SCHEMA.CURRENT_TASK_GRAPHS()) WHERE state = 'EXECUTING' UNION ALL
SELECT query_id FROM TABLE(INFORMATION_SCHEMA.DYNAMIC_TABLE_REFRESH_HISTORY(RESULT_LIMIT => 10000))
WHERE state = 'EXECUTING'
"""
FROZEN = ("--clock", "2100-01-01T00:00:00Z")
"""A store that has seen a later time stands still at that."""


def connect(server):
    return psycopg.connect(server.url, autocommit=True)


class Workload:
    def __init__(self, inbox):
        inbox.mkdir()
        self.flags = ("--map-url", f"s3://inbox={inbox}")
        self.acknowledged = {"order": set(), "transfer": set(), "arrival": set(), "advance": set()}
        self.refused = {kind: set() for kind in self.acknowledged}
        """For lack of space. What is in neither was cut off, and may or may not have happened."""
        self._inbox = inbox
        self._ids = count(1)
        self._progress = Condition()
        self._is_running = False

    def define(self, server):
        with connect(server) as db:
            db.execute(DEFINITION)

    @contextmanager
    def running(self, server):
        """Each client goes on until the block ends or the server does."""
        self._is_running = True
        kinds = ("order", "order", "transfer", "transfer", "advance")
        with ThreadPoolExecutor(len(kinds)) as pool:
            clients = [pool.submit(self._work, connect(server), kind) for kind in kinds]
            try:
                yield
            finally:
                self._is_running = False
                for client in clients:
                    client.result()

    def wait_for(self, outcomes, **more):
        """Until each kind of work has had that many more of the outcomes."""
        goals = {kind: len(outcomes[kind]) + number for kind, number in more.items()}
        with self._progress:
            assert self._progress.wait_for(lambda: all(len(outcomes[kind]) >= goals[kind] for kind in goals), 30)

    def check_whole(self, db):
        """What holds at any moment when nothing is running."""
        orders, transfers = _ids(db, "orders"), _ids(db, "transfers")
        for kind, found, size in (("order", orders, ROWS), ("transfer", transfers, 1)):
            assert set(found.values()) <= {size}
            assert self.acknowledged[kind] <= found.keys()
            assert not self.refused[kind] & found.keys()
        balances = dict(db.execute("SELECT account, amount FROM balances").fetchall())
        assert balances == {"from": -sum(transfers), "to": sum(transfers)}
        assert _ids(db, "shipped") == _ids(db, "billed")

    def check_delivered(self, db):
        """Let the pipeline catch up. It needs a frozen clock."""
        assert not db.execute(UNFINISHED_RUNS).fetchall()
        db.execute("ALTER PIPE arriving SET PIPE_EXECUTION_PAUSED = FALSE; SELECT SYSTEM$ADVANCE_CLOCK('11 seconds')")
        self.check_whole(db)
        orders = _ids(db, "orders")
        assert _ids(db, "shipped") == _ids(db, "billed") == orders
        assert sorted(db.execute("SELECT id, size FROM order_sizes").fetchall()) == sorted(orders.items())
        # An action that was cut off from its record runs again, so an order may be noticed twice.
        assert _ids(db, "noticed").keys() == {number for number in orders if number % 2 == 0}
        assert _ids(db, "arrivals") == _ids(db, "collected") == dict.fromkeys(self.acknowledged["arrival"], 2)

    def _work(self, db, kind):
        act = {"order": self._order, "transfer": self._transfer, "advance": self._advance}[kind]
        with db:
            while self._is_running:
                number = next(self._ids)
                try:
                    act(db, number)
                    self._count(self.acknowledged, kind, number)
                except psycopg.errors.DiskFull:
                    db.execute("ROLLBACK")
                    self._count(self.refused, kind, number)
                except psycopg.OperationalError:
                    if not db.broken:
                        raise
                    return

    def _count(self, outcomes, kind, number):
        with self._progress:
            outcomes[kind].add(number)
            self._progress.notify_all()

    def _order(self, db, number):
        db.execute(f"INSERT INTO orders SELECT {number}, SHA2(RANDOM()) FROM TABLE(GENERATOR(ROWCOUNT => {ROWS}))")

    def _transfer(self, db, number):
        db.execute("BEGIN")
        db.execute("UPDATE balances SET amount = amount - %s WHERE account = 'from'", [number])
        db.execute("INSERT INTO transfers VALUES (%s)", [number])
        db.execute("UPDATE balances SET amount = amount + %s WHERE account = 'to'", [number])
        db.execute("COMMIT")

    def _advance(self, db, number):
        (self._inbox / f"{number}.csv").write_text(f"{number}\n{number}\n")
        self._count(self.acknowledged, "arrival", number)
        db.execute("SELECT SYSTEM$ADVANCE_CLOCK('1 second')")


def _ids(db, table):
    return Counter(dict(db.execute(f"SELECT id, COUNT(*) FROM {table} GROUP BY id").fetchall()))
