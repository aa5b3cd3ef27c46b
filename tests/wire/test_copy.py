from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from psycopg import errors

from support.wire import AWKWARD

TYPES = ["int8", "text", "numeric", "float8", "bool", "bytea", "date", "timestamptz"]
REST = Decimal("-1.50"), 0.1, True, b"\0\\\n", date(2030, 1, 7), datetime(2030, 1, 7, 1, 2, 3, 4, UTC)
ROWS = [(n, text, *REST) for n, text in enumerate([*AWKWARD, "\\.", "a,b"] * 10)] + [(999, *[None] * 7)]


@pytest.fixture(autouse=True)
def tables(db):
    db.execute(
        "create table t (n int, s text, d number(5, 2), f float, b boolean, y binary, day date, at timestamp_ltz)"
    )
    db.execute("create table pair (a text, b text default 'unset')")


def put(db, statement, data, piece=3):
    with db.cursor().copy(statement) as copy:
        for start in range(0, len(data), piece):
            copy.write(data[start : start + piece])


def get(db, statement):
    with db.cursor().copy(statement) as copy:
        return b"".join(copy)


@pytest.mark.parametrize("format_", ["text", "binary"])
def test_rows_go_in_and_out(db, format_):
    cursor = db.cursor()
    with cursor.copy(f"copy t from stdin (format {format_})") as copy:
        copy.set_types(TYPES)
        for row in ROWS:
            copy.write_row(row)
    assert cursor.rowcount == len(ROWS)
    assert db.execute("select * from t order by n").fetchall() == ROWS
    with cursor.copy(f"copy (select * from t order by n) to stdout (format {format_})") as copy:
        copy.set_types(TYPES)
        assert list(copy.rows()) == ROWS
    for options in ("csv header", r"(format csv, delimiter '|', null 'nil', escape '\\')", "delimiter as ',' null ''"):
        data = get(db, f"copy t to stdout {options}")
        db.execute("create or replace table again as select * from t limit 0")
        put(db, f"copy again from stdin {options}", data, piece=7)
        expected = [(n, s or None, *rest) for n, s, *rest in ROWS] if options.endswith("''") else ROWS
        assert db.execute("select * from again order by n").fetchall() == expected


@pytest.mark.parametrize(
    ("options", "data", "rows"),
    [
        ("", b"\\303\\xa9\\\tx\t\\N\r\n\tb\\\nc\n\\.\nignored", [("é\tx", None), ("", "b\nc")]),
        ("csv", b',""\r\n"a""\r\nb",x"y,"z', [(None, ""), ('a"\r\nb', "xy,z")]),
        ("(format csv, force_not_null (a), force_null (b))", b',""\n', [("", None)]),
        ("csv", b"", []),
    ],
)
def test_data_is_read_as_postgres_reads_it(db, options, data, rows):
    put(db, f"copy pair from stdin {options}", data)
    assert db.execute("select * from pair").fetchall() == rows


def test_csv_is_written_as_postgres_writes_it(db):
    query = "select '' as a, null as b, 'x\"y' as \"c,d\", 1 as e"
    assert (
        get(db, f"copy ({query}) to stdout (format csv, header, force_quote (e))") == b'a,b,"c,d",e\n"",,"x""y","1"\n'
    )


def test_columns_left_out_take_their_defaults_and_json_is_parsed(db):
    db.execute("create table j (id int default 7, v variant, o object)")
    put(db, "copy j (v, o) from stdin", b'[1]\t{"a": 2}\n')
    assert db.execute("select id, v[0]::int, o:a::int from j").fetchall() == [(7, 1, 2)]


def test_a_copy_keeps_nanoseconds(db):
    db.execute("create table ticks (ts timestamp)")
    put(db, "copy ticks from stdin", b"2030-01-07 09:30:00.000000123\n")
    assert db.execute("select date_part(ns, ts) from ticks").fetchone() == (123,)


def test_a_copy_of_several_batches_widens_an_integer_column(db):
    put(db, "copy t (n, s) from stdin", (b"1\t" + b"x" * 100_000 + b"\n") * 50 + b"9" * 30 + b"\ty\n", piece=65_536)
    assert db.execute("select sum(n) from t").fetchone() == (10**30 - 1 + 50,)


@pytest.mark.parametrize(
    ("options", "data", "error"),
    [
        ("", b"1\ta\n2\n", errors.BadCopyFileFormat),
        ("", b"1\ta\nx\tb\n", errors.DataError),
        ("", b"1\t\xff\n", errors.CharacterNotInRepertoire),
        ("csv", b'1,a\n2,"open', errors.BadCopyFileFormat),
        ("binary", b"PGCOPY\n\xff\r\n\0" + bytes(8) + b"\0\2\0\0", errors.BadCopyFileFormat),
        ("(freeze)", b"", errors.FeatureNotSupported),
        ("(quote 'x')", b"", errors.InvalidParameterValue),
    ],
)
def test_a_failed_copy_loads_nothing(db, options, data, error):
    with pytest.raises(error):
        put(db, f"copy t (n, s) from stdin {options}", data)
    assert db.execute("select count(*) from t").fetchone() == (0,)


def test_a_client_may_give_up(db):
    with pytest.raises(ZeroDivisionError), db.cursor().copy("copy pair from stdin") as copy:
        copy.write_row(("a", "b"))
        raise ZeroDivisionError
    assert db.execute("select count(*) from pair").fetchone() == (0,)


def test_the_servers_files_are_out_of_reach(db, tmp_path):
    with pytest.raises(errors.FeatureNotSupported):
        db.execute(f"copy t to '{tmp_path}/out'")


@pytest.mark.parametrize("options", ["", "binary"])
def test_structured_values_vectors_and_uuids_go_out_and_come_back(db, options):
    id_ = "c73d9175-0a1d-48c6-8d30-df165461328b"
    db.execute("create table newer (id uuid, m map(int, date), v vector(int, 2))")
    db.execute("insert into newer select %s, {'1': '2030-01-07'}::map(int, date), [1, 2]::vector(int, 2)", [id_])
    with db.cursor().copy(f"copy newer to stdout {options}") as copy:
        data = b"".join(copy)
    put(db, f"copy newer from stdin {options}", data)
    rows = db.execute("select *, m[1] - '2030-01-01'::date from newer", binary=bool(options)).fetchall()
    assert rows == [(id_, {"1": "2030-01-07"}, [1, 2], 6)] * 2
