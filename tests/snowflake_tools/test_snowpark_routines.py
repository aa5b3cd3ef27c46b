"""Routines that Snowpark's client pickles and registers."""

import pandas
import pytest
from snowflake.snowpark import Session
from snowflake.snowpark import functions as f
from snowflake.snowpark.exceptions import SnowparkSQLException
from snowflake.snowpark.types import LongType, PandasSeriesType, StringType, StructField, StructType

SNOWPARK = ["snowflake-snowpark-python"]


@pytest.fixture(scope="module")
def session(pond):
    with Session.builder.configs(pond.connection_parameters).create() as session:
        yield session


@pytest.fixture
def trips(session):
    return session.create_dataframe([("ann", 3), ("ann", 5), ("bob", 4)], ["who", "km"])


def rows(frame):
    return sorted(tuple(row) for row in frame.collect())


def test_a_function_whose_closure_is_staged(session, trips):
    fares = {km: str(km * 2) for km in range(5000)}  # too large to go in the body
    fare = session.udf.register(lambda km: fares[km], return_type=StringType(), input_types=[LongType()])
    assert rows(trips.select(fare("km"))) == [("10",), ("6",), ("8",)]


def test_a_vectorized_function(session, trips):
    series = PandasSeriesType(LongType())
    doubled = f.pandas_udf(lambda km: pandas.Series(km * 2), return_type=series, input_types=[series], session=session)
    assert rows(trips.select(doubled("km"))) == [(6,), (8,), (10,)]


def test_a_table_function_and_an_aggregate(session, trips):
    class Total:
        def __init__(self):
            self.total = 0

        @property
        def aggregate_state(self):
            return self.total

        def accumulate(self, km):
            self.total += km

        def merge(self, other):
            self.total += other

        def finish(self):
            return self.total

    class Longest:
        longest = 0

        def process(self, km):
            self.longest = max(self.longest, km)

        def end_partition(self):
            yield (self.longest,)

    total = session.udaf.register(Total, return_type=LongType(), input_types=[LongType()])
    assert rows(trips.group_by("who").agg(total("km"))) == [("ann", 8), ("bob", 4)]
    longest = session.udtf.register(Longest, StructType([StructField("most", LongType())]), [LongType()])
    joined = trips.join_table_function(longest("km").over(partition_by="who"))
    assert rows(joined.select("who", "most")) == [("ann", 5), ("bob", 4)]
    assert rows(session.table_function(longest(f.lit(7)))) == [(7,)]


def test_apply_in_pandas(trips):
    schema = StructType([StructField("who", StringType()), StructField("trips", LongType())])
    counted = trips.group_by("who").apply_in_pandas(
        lambda frame: pandas.DataFrame([(frame["WHO"].iloc[0], len(frame))]), output_schema=schema
    )
    assert rows(counted) == [("ann", 2), ("bob", 1)]


def test_a_permanent_procedure_is_called_by_name(session):
    def share(session: Session, ways: int) -> int:
        return session.range(12).count() // ways

    session.sql("CREATE STAGE code").collect()
    session.sproc.register(share, name="share", is_permanent=True, stage_location="@code", packages=SNOWPARK)
    assert session.call("share", 4) == 3
    with pytest.raises(SnowparkSQLException, match="ZeroDivisionError") as failure:
        session.call("share", 0)
    assert failure.value.sql_error_code == 100357


@pytest.mark.parametrize("anonymous", [False, True])
def test_a_procedure_returns_a_table(session, anonymous):
    numbers = session.sproc.register(
        lambda session, n: session.range(n),
        return_type=StructType(),
        input_types=[LongType()],
        packages=SNOWPARK,
        anonymous=anonymous,
    )
    assert rows(numbers(2, session=session)) == [(0,), (1,)]


def test_a_function_from_a_file_with_an_import(session, trips, tmp_path):
    (tmp_path / "rates.py").write_text("PER_KM = 7")
    (tmp_path / "fares.py").write_text("import rates\ndef fare(km: int) -> int:\n    return km * rates.PER_KM")
    fare = session.udf.register_from_file(str(tmp_path / "fares.py"), "fare", imports=[str(tmp_path / "rates.py")])
    assert rows(trips.select(fare("km"))) == [(21,), (28,), (35,)]
