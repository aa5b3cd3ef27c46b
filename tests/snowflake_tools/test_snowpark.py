"""Snowpark's DataFrames, which become SQL in the client."""

from datetime import date
from decimal import Decimal

import pandas
import pytest
from snowflake.snowpark import Session, Window
from snowflake.snowpark import functions as f


@pytest.fixture(scope="module")
def session(pond):
    with Session.builder.configs(pond.connection_parameters).create() as session:
        yield session


@pytest.fixture
def trips(session):
    return session.create_dataframe([("ann", "bus", 3), ("ann", "tram", 5), ("bob", "bus", 4)], ["who", "way", "km"])


def rows(frame):
    return sorted(tuple(row) for row in frame.collect())


def test_groups_windows_joins_and_pivots(session, trips):
    assert rows(trips.group_by("who").agg(f.sum("km"))) == [("ann", 8), ("bob", 4)]
    so_far = f.sum("km").over(Window.partition_by("who").order_by("km"))
    assert rows(trips.select("who", so_far)) == [("ann", 3), ("ann", 8), ("bob", 4)]
    fares = session.create_dataframe([("tram", Decimal("2.5"))], ["way", "fare"])
    assert rows(trips.join(fares, "way").select("who", "fare")) == [("ann", Decimal("2.5"))]
    assert rows(trips.pivot("way", ["bus", "tram"]).sum("km")) == [("ann", 3, 5), ("bob", 4, None)]


def test_nested_values_are_flattened(session):
    frame = session.create_dataframe([(date(2024, 2, 29), {"stops": ["a", "b"]})], ["day", "route"])
    stops = frame.join_table_function("flatten", f.col("route")["stops"]).select("day", f.col("value").cast("string"))
    assert rows(stops) == [(date(2024, 2, 29), "a"), (date(2024, 2, 29), "b")]


def test_a_saved_table_is_changed(pond, session, trips):
    trips.cache_result().write.save_as_table("trips", mode="overwrite")
    table = session.table("trips")
    assert table.update({"km": 0}, table.who == "bob").rows_updated == 1
    assert table.delete(table.way == "tram").rows_deleted == 1
    assert pond.sql("SELECT who, km FROM trips ORDER BY who") == [("ann", 3), ("bob", 0)]


def test_many_local_rows_and_a_pandas_frame_are_uploaded(session):
    assert rows(session.create_dataframe([[n] for n in range(2000)], ["n"]).agg(f.sum("n"))) == [(1_999_000,)]
    frame = pandas.DataFrame({"N": [1, 2], "WORD": ["a", "b"]})
    assert session.create_dataframe(frame).sort("n").to_pandas().values.tolist() == frame.values.tolist()


def test_a_frame_is_unloaded_and_read_again(session, trips):
    place = f"{session.get_session_stage()}/trips/"
    trips.write.parquet(place, header=True)
    assert rows(session.read.parquet(place)) == rows(trips)


def test_a_job_runs_in_the_background(trips):
    assert trips.agg(f.max("km")).collect_nowait().result()[0][0] == 5


def test_snowparks_own_temporary_objects_do_not_commit_a_transaction(pond, session):
    pond.sql("CREATE TABLE ledger AS SELECT 1 AS n")
    session.sql("BEGIN").collect()
    session.create_dataframe([[2]] * 600, ["n"]).write.save_as_table("ledger", mode="append")
    cached = session.table("ledger").cache_result()
    assert (cached.count(), pond.sql("SELECT COUNT(*) FROM ledger")) == (601, [(1,)])
    session.sql("ROLLBACK").collect()
    assert session.table("ledger").count() == 1
