"""Parquet files as other programs write them."""

import io
from datetime import datetime
from decimal import Decimal

import psycopg
import pyarrow
import pytest
from pyarrow import parquet

from snowpond import Error, Snowpond

NOON = datetime.fromisoformat("2030-01-07 12:00")


def written(values, type_=None):
    buffer = io.BytesIO()
    parquet.write_table(pyarrow.table({"v": pyarrow.array(values, type_)}), buffer)
    return buffer.getvalue()


def copy(options="", on_error="ABORT_STATEMENT"):
    return f"""
        COPY INTO t FROM @inbox FILE_FORMAT = (TYPE = PARQUET {options})
        MATCH_BY_COLUMN_NAME = CASE_INSENSITIVE ON_ERROR = {on_error}
    """


@pytest.mark.parametrize("start", ["", "CREATE TABLE t AS", "SET v ="])
@pytest.mark.parametrize("offset", [4, 30])
def test_a_query_names_a_damaged_file_as_its_stage_does(dock, start, offset):
    whole = written([str(n) * 3 for n in range(5000)])
    dock.drop("a.parquet", whole[:offset] + b"\xff" * 3000 + whole[offset + 3000 :])
    dock.sql("CREATE FILE FORMAT p TYPE = PARQUET")
    with pytest.raises(Error, match=r"damaged\s+File '.*a\.parquet'"):
        dock.sql(f"{start} (SELECT MAX($1:v::STRING) AS v FROM @inbox (FILE_FORMAT => 'p'))")


def test_damage_deep_in_a_file_fails_that_file_alone(dock):
    whole = written([str(n) * 3 for n in range(5000)])
    dock.drop("a.parquet", whole[:30] + b"\xff" * 3000 + whole[3030:])
    dock.drop("b.parquet", written([b"caf\xe9"]))
    dock.drop("c.parquet", written(["fine"]))
    with pytest.raises(Error, match=r"damaged\s+File '.*a\.parquet'"):
        dock.sql(f"CREATE TABLE t (v STRING); {copy()}")
    validation = "COPY INTO whole FROM @inbox FILE_FORMAT = (TYPE = PARQUET) VALIDATION_MODE = RETURN_ERRORS"
    assert [row[1] for row in dock.sql(f"CREATE TABLE whole (v VARIANT); {validation}")] == ["a.parquet", "b.parquet"]
    assert [row[1] for row in dock.sql(copy(on_error="SKIP_FILE"))] == ["LOAD_FAILED", "LOAD_FAILED", "LOADED"]
    with pytest.raises(Error, match=r"invalid characters of Parquet file 'b\.parquet' is not supported"):
        dock.sql(copy("REPLACE_INVALID_CHARACTERS = TRUE", on_error="SKIP_FILE") + " FORCE = TRUE")
    assert dock.sql("SELECT v FROM t") == [("fine",)]


def test_an_instant_is_the_time_in_utc_without_logical_types(dock):
    dock.drop("a.parquet", written([NOON], pyarrow.timestamp("us", "UTC")))
    dock.sql("ALTER SESSION SET TIMEZONE = 'Asia/Tokyo'; CREATE TABLE t (v TIMESTAMP_NTZ)")
    dock.sql(f"{copy()}; {copy('USE_LOGICAL_TYPE = TRUE')} FORCE = TRUE")
    assert dock.sql("SELECT HOUR(v) FROM t ORDER BY 1") == [(12,), (21,)]


def test_nanoseconds_need_logical_types_on_snowflake(dock):
    dock.drop("a.parquet", written([NOON], pyarrow.timestamp("ns")))
    notices = []
    with psycopg.connect(dock.url, autocommit=True) as connection:
        connection.add_notice_handler(lambda notice: notices.append(notice.message_primary))
        connection.execute("CREATE TABLE t (v TIMESTAMP_NTZ)")
        connection.execute(copy())
    assert dock.sql("SELECT v FROM t") == [(NOON,)]
    assert any(notice.startswith("On Snowflake") and "USE_LOGICAL_TYPE" in notice for notice in notices)
    with Snowpond(strict=True, allow_paths=[dock.root]) as strict:
        strict.sql(f"CREATE STAGE inbox URL = 'file://{dock.folder}/'; CREATE TABLE t (v TIMESTAMP_NTZ)")
        with pytest.raises(Error, match="USE_LOGICAL_TYPE"):
            strict.sql(copy())
        assert strict.sql(f"{copy('USE_LOGICAL_TYPE = TRUE')}; SELECT v FROM t") == [(NOON,)]


@pytest.mark.parametrize(
    ("type_", "nanoseconds", "shown"),
    [
        (pyarrow.timestamp("ns"), 86_400 * 10**9 - 1, "1970-01-01 23:59:59.999999"),
        (pyarrow.timestamp("ns"), -1, "1969-12-31 23:59:59.999999"),
        (pyarrow.timestamp("ns", "UTC"), 86_400 * 10**9 - 1, "1970-01-01 23:59:59.999999"),
        (pyarrow.time64("ns"), 86_400 * 10**9 - 1, "23:59:59.999999"),
    ],
)
def test_nanoseconds_are_kept(dock, type_, nanoseconds, shown):
    dock.drop("a.parquet", written([nanoseconds], type_))
    dock.sql(f"CREATE TABLE t (v {'TIMESTAMP' if '-' in shown else 'TIME'}); {copy('USE_LOGICAL_TYPE = TRUE')}")
    assert [str(value) for (value,) in dock.sql("SELECT v FROM t")] == [shown]
    assert dock.sql("SELECT DATE_PART(nanosecond, v) FROM t") == [(999_999_999,)]


def test_old_timestamps_keep_nanoseconds_and_the_year_9999(dock):
    for name, values in {"a": pyarrow.array([-1], pyarrow.timestamp("ns")), "b": [datetime.max, None]}.items():
        table = pyarrow.table({"v": values})
        parquet.write_table(table, dock.drop(f"{name}.parquet", ""), use_deprecated_int96_timestamps=True)
    dock.sql(f"CREATE TABLE t (v TIMESTAMP); {copy()}")
    shown = dock.sql("SELECT TO_CHAR(v, 'YYYY HH24 FF') FROM t ORDER BY v")
    assert shown == [("1969 23 999999999",), ("9999 23 999999000",), (None,)]


def test_a_time_that_duckdb_would_cut_is_refused(dock):
    table = pyarrow.table({"v": pyarrow.array([1], pyarrow.time64("ns"))})
    parquet.write_table(table, dock.drop("a.parquet", ""), write_time_adjusted_to_utc=True)
    with pytest.raises(Error, match=r"TIME\(NANOS\) with isAdjustedToUTC of Parquet column 'v' is not supported"):
        dock.sql(f"CREATE TABLE t (v TIME); {copy('USE_LOGICAL_TYPE = TRUE')}")


def test_nested_values_keep_their_types(dock):
    stored = {"b": b"ab", "B": [NOON.date()], "at": NOON, "n": Decimal("12345678901234567.25"), "f": 0.5}
    dock.drop("a.parquet", written([stored]))
    dock.sql(f"CREATE TABLE t (v VARIANT); {copy('BINARY_AS_TEXT = FALSE USE_LOGICAL_TYPE = TRUE')}")
    assert dock.sql("SELECT TYPEOF(v:b), TYPEOF(v:B[0]), TYPEOF(v:at), v:n::STRING, TYPEOF(v:f) FROM t") == [
        ("BINARY", "DATE", "TIMESTAMP_NTZ", "12345678901234567.25", "DOUBLE")
    ]
    assert dock.sql(f"TRUNCATE t; {copy()}; SELECT v:b::STRING FROM t") == [("ab",)]


@pytest.mark.parametrize(
    ("is_vectorized", "shown"),
    [
        (False, '{"l":[{"x":1},{}],"m":{"key_value":[{"key":1,"value":"a"},{"key":2}]}}'),
        (True, '{"l":[{"x":1},null,{"x":null}],"m":{"1":"a","2":null},"n":null}'),
    ],
)
def test_each_scanner_has_its_shape_for_maps_and_nulls(dock, is_vectorized, shown):
    whole, text = pyarrow.int32(), pyarrow.string()
    fields = {"l": pyarrow.list_(pyarrow.struct({"x": whole})), "m": pyarrow.map_(whole, text), "n": text}
    stored = {"l": [{"x": 1}, None, {}], "m": [(1, "a"), (2, None)]}
    dock.drop("a.parquet", written([stored, None], pyarrow.struct(fields)))
    dock.sql(f"CREATE TABLE t (v VARIANT); {copy(f'USE_VECTORIZED_SCANNER = {is_vectorized}')}")
    assert dock.sql("SELECT TO_JSON(v) FROM t ORDER BY 1") == [(shown,), (None,)]
    options = f"FILE_FORMAT = (TYPE = PARQUET USE_VECTORIZED_SCANNER = {is_vectorized})"
    dock.sql(f"TRUNCATE t; COPY INTO t FROM (SELECT $1:v FROM @inbox) {options}")
    assert dock.sql("SELECT COUNT(TYPEOF(v)) FROM t") == [(2 if is_vectorized else 1,)]


def test_a_decimal_of_too_many_digits_is_refused_where_it_is_used(dock):
    dock.drop("a.parquet", written([Decimal("1.5")], pyarrow.decimal256(50, 1)))
    dock.sql(f"CREATE FILE FORMAT p TYPE = PARQUET; CREATE TABLE t (other INT); {copy()}")
    inferring = "SELECT * FROM TABLE(INFER_SCHEMA(LOCATION => '@inbox', FILE_FORMAT => 'p'))"
    for statement in f"CREATE OR REPLACE TABLE t (v STRING); {copy()}", inferring:
        with pytest.raises(Error, match=r"DECIMAL\(50, 1\) of Parquet column 'v' is not supported"):
            dock.sql(statement)


def test_a_valid_file_that_duckdb_cannot_read_is_not_called_damaged(dock):
    table = pyarrow.table({"v": pyarrow.array([Decimal("1.5")], pyarrow.decimal128(20, 1))})
    parquet.write_table(table, dock.drop("a.parquet", ""), use_dictionary=False, use_byte_stream_split=True)
    with pytest.raises(Error, match=r"BYTE_STREAM_SPLIT of Parquet column 'v' is not supported"):
        dock.sql(f"CREATE TABLE t (v FLOAT); {copy()}")


def test_an_unloaded_array_is_a_list_that_loads_back(dock):
    dock.sql(f"""
        CREATE TABLE t (v ARRAY);
        COPY INTO @inbox/a FROM (SELECT [1, 'a', {{'k': [2]}}] AS v UNION ALL SELECT NULL)
            FILE_FORMAT = (TYPE = PARQUET) HEADER = TRUE SINGLE = TRUE;
        {copy()}
    """)
    assert pyarrow.types.is_list(parquet.read_schema(dock.folder / "a").field("V").type)
    assert dock.sql("SELECT TO_JSON(v) FROM t ORDER BY 1") == [('[1,"a",{"k":[2]}]',), (None,)]


def test_a_file_that_is_refused_does_not_stall_a_pipe(dock):
    dock.sql(f"CREATE TABLE t (v STRING); CREATE PIPE feed AUTO_INGEST = TRUE AS {copy(on_error='SKIP_FILE')}")
    dock.drop("a.parquet", written([Decimal("1.5")], pyarrow.decimal256(50, 1)))
    parquet.write_table(pyarrow.table([["x"], ["y"]], names=["v", "v"]), dock.drop("b.parquet", ""))
    dock.drop("c.parquet", written(["fine"]))
    dock.advance("1 minute")
    assert dock.sql("SELECT v FROM t") == [("fine",)]


def test_structured_columns_need_the_scanner_that_keeps_their_shape(dock):
    maps = pyarrow.array([[(1, "a"), (2, None)]], pyarrow.map_(pyarrow.int32(), pyarrow.string()))
    file = io.BytesIO()
    parquet.write_table(pyarrow.table({"M": maps, "L": [[1, None]]}), file)
    dock.drop("a.parquet", file.getvalue())
    dock.sql("CREATE TABLE t (m MAP(INT, TEXT), l ARRAY(INT))")
    with pytest.raises(Error, match="without USE_VECTORIZED_SCANNER"):
        dock.sql(copy())
    dock.sql(copy("USE_VECTORIZED_SCANNER = TRUE"))
    assert dock.sql("SELECT m[1], MAP_SIZE(m), ARRAY_SIZE(l), l[1] FROM t") == [("a", 2, 2, None)]


@pytest.mark.parametrize(
    ("narrow", "wide", "column", "value"),
    [("float32", "float64", "FLOAT", 0.1), ("int8", "int32", "INT", 100_000), ("uint8", "int8", "INT", -1)],
)
def test_a_file_is_not_read_in_the_narrower_type_of_an_earlier_one(dock, narrow, wide, column, value):
    dock.drop("a.parquet", written([1], narrow))
    dock.drop("b.parquet", written([value], wide))
    dock.sql(f"CREATE TABLE t (v {column}); {copy()}")
    assert sorted(dock.sql("SELECT v FROM t")) == sorted([(1,), (value,)])
