"""The same rows through each of Python's drivers, and then what only one of them does."""

import asyncio
import io
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from urllib.parse import urlsplit

import asyncpg
import pg8000.dbapi
import psycopg
import psycopg2
import pytest

from support.programs import require
from support.wire import AWKWARD, ENDLESS

COLUMNS = "n int, s text, d number(9, 2), f float, b boolean, y binary, day date, clock time, ntz timestamp_ntz"
MOMENT = datetime(2030, 1, 7, 1, 2, 3, 456789)
REST = Decimal("-1234.50"), 0.1, True, b"\0\\'\xff", MOMENT.date(), time(1, 2, 3), MOMENT
ROWS = [(-(2**40), *[None] * 8), *((n, text, *REST) for n, text in enumerate(AWKWARD))]


@pytest.fixture
def url(snowpond):
    snowpond.sql(f"create table t ({COLUMNS})")
    return snowpond.url


def through_pg8000(url):
    parts = urlsplit(url)
    return pg8000.dbapi.connect(parts.username, parts.hostname, "snowpond", parts.port)


def through_odbc(url):
    require("odbcinst")
    import pyodbc

    parts = urlsplit(url)
    place = f"Server={parts.hostname};Port={parts.port};Database=snowpond;Uid={parts.username}"
    return pyodbc.connect(f"Driver={{PostgreSQL Unicode}};{place};BoolsAsChar=0;LFConversion=0")


@pytest.mark.parametrize(
    ("connect", "mark"),
    [
        (psycopg.connect, "%s"),
        (psycopg2.connect, "%s"),
        (through_pg8000, "%s"),
        (through_odbc, "?"),
    ],
)
def test_rows_and_transactions(url, snowpond, connect, mark):
    with closing(connect(url)) as connection:
        cursor = connection.cursor()
        cursor.executemany(f"insert into t values ({', '.join([mark] * 9)})", ROWS)
        assert snowpond.sql("select count(*) from t") == [(0,)]
        connection.commit()
        cursor.execute(f"delete from t where n > {mark}", [6])
        assert cursor.rowcount == 3
        connection.rollback()
        cursor.execute("select * from t order by n")
        rows = [tuple(bytes(v) if isinstance(v, memoryview) else v for v in row) for row in cursor.fetchall()]
        assert repr(rows) == repr(ROWS)
        for number, text in enumerate(AWKWARD[:-1]):
            cursor.execute(f"select n from t where s = {mark} and ntz <= {mark}", [text, MOMENT])
            assert [row[0] for row in cursor.fetchall()] == [number]
        with pytest.raises(Exception, match="does not exist"):
            cursor.execute("select * from nope")


@pytest.mark.parametrize("connect", [psycopg.connect, psycopg2.connect])
def test_lists_to_look_in_and_casts_to_json(url, snowpond, connect):
    snowpond.sql("insert into t (n, s, day) values (1, 'a', '2030-01-07'), (2, 'b,', null), (null, null, null)")
    with closing(connect(url)) as connection:
        cursor = connection.cursor()
        for condition, items, found in (
            ("n = any(%s)", [2, 3], [2]),
            ("n = any(%s)", [Decimal("1.5")], []),
            ("n = any(%s)", [], []),
            ("s = any(%s)", ["b,", None], [2]),
            ("day = any(%s)", ["2030-01-07"], [1]),
            ("n <> all(%s)", [1], [2]),
            ("n <> all(%s)", [1, None], []),
            ("n <> all(%s)", None, []),
        ):
            cursor.execute(f"select n from t where {condition}", [items])
            assert [n for (n,) in cursor] == found, (condition, items)
        cursor.execute("select %s::jsonb", ['{"a": [1]}'])
        assert cursor.fetchone() == ({"a": [1]},)


@pytest.mark.parametrize(
    ("text", "value", "answer"),
    [
        ("select count(*) from identifier(%s)", "t", 0),
        ("select count(*) from table(generator(rowcount => %s))", 3, 3),
        ("select to_char('2030-01-07'::date, %s)", "YYYY", "2030"),
    ],
)
def test_a_parameter_may_decide_the_shape_of_a_statement(url, text, value, answer):
    with psycopg.connect(url) as connection:
        for prepare in (False, True):
            assert connection.execute(text, [value], prepare=prepare).fetchone() == (answer,)


def test_psycopg2_named_cursors_and_copy(url):
    with closing(psycopg2.connect(url)) as connection:
        connection.cursor().copy_from(io.StringIO("1\ta\n2\t\\N\n3\tc\n"), "t", columns=["n", "s"])
        with connection.cursor("named") as cursor:
            cursor.itersize = 2
            cursor.execute("select n, s, %s from t order by n", [instant := MOMENT.replace(tzinfo=UTC)])
            assert list(cursor) == [(1, "a", instant), (2, None, instant), (3, "c", instant)]
        connection.cursor().copy_to(out := io.StringIO(), "t", columns=["s"], null="-")
        assert sorted(out.getvalue().split()) == ["-", "a", "c"]


def test_psycopg_pipelines_and_streams(url):
    with psycopg.connect(url, autocommit=True) as connection:
        with connection.pipeline():
            connection.execute("insert into t (n) values (%s), (%s)", [1, 2])
            total = connection.execute("select sum(n) from t")
        assert total.fetchone() == (3,)
        assert list(connection.cursor().stream("select n from t order by n")) == [(1,), (2,)]


def test_asyncpg_and_its_pool(url):
    async def main():
        async with asyncpg.create_pool(url, min_size=2, max_size=2) as pool:
            await pool.executemany("insert into t values ($1, $2, $3, $4, $5, $6, $7, $8, $9)", ROWS[:5])
            async with pool.acquire() as connection:
                await connection.copy_records_to_table("t", records=ROWS[5:])
                async with connection.transaction():
                    rows = [tuple(row) async for row in connection.cursor("select * from t order by n", prefetch=4)]
            assert repr(rows) == repr(ROWS)
            lookups = (pool.fetchval("select s from t where n = $1", number) for number in range(len(AWKWARD)))
            assert await asyncio.gather(*lookups) == AWKWARD
            with pytest.raises(TimeoutError):
                await pool.fetch(ENDLESS, timeout=0.1)
            assert await pool.execute("delete from t where day = $1", date(2030, 1, 7)) == "DELETE 10"

    asyncio.run(main())


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("select * from t where n in ($1, $2) and d between $3 and $4", "int8 int8 numeric numeric"),
        ("select upper($1), $2::date, f + $3, $4 from t where $5 limit $6", "text date float8 text bool int8"),
        ("update t set y = $1, ntz = $2 where s like $3", "bytea timestamp text"),
        ("merge into t using (select $1::int as n) u on t.n = u.n when matched then update set f = $2", "int8 float8"),
    ],
)
def test_asyncpg_is_told_the_types_of_parameters(url, text, names):
    async def main():
        connection = await asyncpg.connect(url)
        assert [type_.name for type_ in (await connection.prepare(text)).get_parameters()] == names.split()
        await connection.close()

    asyncio.run(main())


def test_asyncpg_prepares_again_when_a_table_changes(url):
    async def main():
        connection = await asyncpg.connect(url)
        for value, literal in ((1, "1"), ("a", "'a'")):
            await connection.execute(f"create or replace table u as select {literal} as v")
            assert await connection.fetchval("select v from u") == value
        await connection.close()

    asyncio.run(main())


def test_asyncpg_never_runs_a_block_twice_for_its_rows(url, snowpond):
    block = "begin insert into t (n) values (1); let r resultset := (select 1, 2); return table(r); end"

    async def main():
        connection = await asyncpg.connect(url)
        with pytest.raises(asyncpg.FeatureNotSupportedError, match="RESULT_SCAN"):
            await connection.fetch(block)
        assert tuple(await connection.fetchrow("select * from table(result_scan(last_query_id()))")) == (1, 2)
        await connection.close()

    asyncio.run(main())
    assert snowpond.sql("select count(*) from t") == [(1,)]


def test_adbc(url, snowpond):
    import pyarrow
    from adbc_driver_postgresql import dbapi

    count = len(AWKWARD) * 20
    columns = {
        "s": AWKWARD * 20,
        "f": [0.1] * count,
        "b": [True] * count,
        "y": [b"\0"] * count,
        "ntz": [MOMENT] * count,
    }
    table = pyarrow.table({"n": pyarrow.array(range(count), pyarrow.int32()), **columns})
    with dbapi.connect(url) as connection, connection.cursor() as cursor:
        assert cursor.adbc_ingest("copied", table) == count
        connection.commit()
        cursor.execute("select * from copied order by n")
        assert cursor.fetch_arrow_table().to_pydict() == table.to_pydict()
        cursor.execute("select s, 1.5 from copied where n = $1", [4])
        assert cursor.fetchall() == [(AWKWARD[4], "1.5")]
