"""Every type, in both formats and both directions, for a few rows and for many."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from math import inf
from uuid import UUID

import psycopg
import pytest
from psycopg.types.json import Json, Jsonb

from support.wire import AWKWARD, connect, listening

INDIA = timezone(timedelta(hours=5, minutes=30))
MOMENTS = [datetime(1969, 12, 31, 23, 59, 59, 999999), datetime(2030, 7, 1), datetime(2045, 7, 1, 0, 0, 10, 500000)]
SAMPLES = {
    "int": (20, [0, -1, 2**63 - 1, -(2**40)]),
    "number(38, 0)": (1700, [Decimal(0), Decimal(10_000), Decimal(1 - 10**38)]),
    "number(12, 2)": (1700, [Decimal("0.00"), Decimal("-0.50"), Decimal("1234567890.10")]),
    "number(38, 20)": (1700, [Decimal(0), Decimal("1e-20"), Decimal("-123456789012345678.12345678901234567891")]),
    "float": (701, [0.0, 1.0, -1.5e-7, 0.0001, 1e10, 123456789012345.6, 1.234e15, 1e300, inf, -inf]),
    "text": (25, AWKWARD),
    "varchar(40)": (1043, AWKWARD),
    "boolean": (16, [True, False]),
    "binary": (17, [b"", b"\0\\\xff'"]),
    "date": (1082, [date(1, 1, 1), date(1999, 12, 31), date(9999, 12, 31)]),
    "time": (1083, [time(0), time(10, 20, 30), time(23, 59, 59, 999900)]),
    "timestamp_ntz": (1114, [*MOMENTS, datetime.min, datetime.max]),
    "timestamp_ltz": (1184, [moment.replace(tzinfo=INDIA) for moment in MOMENTS]),
    "timestamp_tz": (1184, [moment.replace(tzinfo=INDIA) for moment in MOMENTS]),
    "variant": (114, [{"a": [1, None, "🦆\\"]}, "text", 1.5, True]),
    "object": (114, [{}, {"k": {"l": 1}}]),
    "array": (114, [[], [1, "two"]]),
}


@pytest.fixture(scope="module")
def db():
    with listening() as server, connect(server) as connection:
        yield connection


def cells(cursor):
    return [cursor.pgresult.get_value(row, 0) for row in range(cursor.rowcount)]


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("type_", SAMPLES)
def test_values_come_back_as_sent(db, type_, binary):
    oid, values = SAMPLES[type_]
    sent = [*map(Jsonb if binary else Json, values), None] if oid == 114 else [*values, None]
    db.execute(f"create or replace table t (n int, v {type_})")
    cursor = db.cursor(binary=binary)
    cursor.executemany(f"insert into t values (%s, {'%b' if binary else '%t'})", list(enumerate(sent)))
    for zone in ("UTC", "America/Los_Angeles") if oid == 1184 else ("UTC",):
        db.execute(f"set time zone '{zone}'")
        assert [v for (v,) in cursor.execute("select v from t order by n")] == [*values, None]
        assert cursor.description[0].type_code == oid
        few = cells(cursor)
        cursor.execute("select v from t, (select seq4() as i from table(generator(rowcount => 101))) order by i, n")
        assert cells(cursor) == few * 101
    db.execute("reset timezone")


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        ("true", "t"),
        ("1::float", "1"),
        ("1e14::float", "100000000000000"),
        ("1.25e15::float", "1.25e+15"),
        ("0.00001::float", "1e-05"),
        ("'nan'::float", "NaN"),
        ("0.5::number(12, 8)", "0.50000000"),
        ("99999999999999999999::int", "99999999999999999999"),
        ("'10:20:30.50'::time", "10:20:30.5"),
        ("'2030-01-01 00:00:00'::timestamp_ltz", "2030-01-01 00:00:00+00"),
        ("'2030-01-01 00:00:00.25 -03:30'::timestamp_tz", "2030-01-01 00:00:00.25-03:30"),
        ("array_construct('2030-01-01'::date, null)", '["2030-01-01",null]'),
        (r"E'a\\b\n'", "a\\b\n"),
    ],
)
def test_text_forms_are_those_of_postgres(db, expression, text):
    assert cells(db.execute(f"select {expression}")) == [text.encode()]
    db.execute(f"create or replace table t as select {expression} as v from table(generator(rowcount => 101))")
    assert cells(db.execute("select v from t")) == [text.encode()] * 101


def test_a_huge_integer_is_an_error_in_binary(db):
    with pytest.raises(psycopg.errors.NumericValueOutOfRange):
        db.execute("select 99999999999999999999::int", binary=True)


@pytest.mark.parametrize("count", [1, 101])
def test_a_date_past_the_calendar_is_an_error(db, count):
    with pytest.raises(psycopg.DataError):
        db.execute(f"select dateadd(year, 9000, '2030-01-01'::date), null from table(generator(rowcount => {count}))")


def test_columns_carry_their_sizes(db):
    number, text = db.execute("select 1::number(12, 2), 'a'::varchar(7)").description
    assert (number.precision, number.scale, text.display_size) == (12, 2, 7)


def test_an_untyped_string_takes_the_type_of_its_use(db):
    db.execute("create or replace table t (d date, at timestamp_tz, n number(5, 2), v variant, b boolean)")
    db.execute(
        "insert into t values (%s, %s, %s, %s, %s)", ["07-Jan-2030", "2030-01-07 10:00+05:30", "1.25", "[1]", "t"]
    )
    row = db.execute("select * from t where n > %s limit %s", ["1.249", "1"]).fetchone()
    assert row == (date(2030, 1, 7), datetime(2030, 1, 7, 4, 30, tzinfo=UTC), Decimal("1.25"), [1], True)
    assert db.execute("select %s, to_variant(%s)", ["12", "12"]).fetchone() == ("12", "12")


@pytest.mark.parametrize("mark", ["%t", "%b"])
def test_lists_and_uuids_become_arrays_and_text(db, mark):
    lists = [[1, None], [Decimal("1.5")], [True]]
    assert db.execute(f"select {mark}, {mark}, {mark}", lists).fetchone() == tuple(lists)
    assert db.execute(f"select {mark}", [UUID(int=1)]).fetchone() == (str(UUID(int=1)),)
    db.execute("create or replace table t (v array)")
    db.execute(f"insert into t values ({mark})", [[*AWKWARD, "NULL"]])
    assert db.execute("select v from t").fetchone() == ([*AWKWARD, "NULL"],)


def test_a_list_of_strings_is_not_taken_for_one_string_in_a_list(db):
    query = "SELECT %s IN (%s)"
    for text in "a", "{a}", '{"a": 1, "b": 2}':
        assert db.execute(query, [text, text]).fetchone() == (True,)
    with pytest.raises(psycopg.Error, match=r"= ANY"):
        db.execute(query, ["a", ["a", "b"]])
