"""What each driver's own look-ups find."""

import asyncio
import subprocess
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

import asyncpg
import psycopg
import pytest
from psycopg.types import TypeInfo

from support.programs import require
from support.wire import AWKWARD


def engine_for(server, driver):
    import sqlalchemy

    url = server.url.replace("postgresql:", f"postgresql+{driver}:")
    return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)


@pytest.mark.parametrize("driver", ["psycopg", "psycopg2", "pg8000"])
def test_sqlalchemy_reflects(shop, driver):
    import sqlalchemy

    engine, metadata = engine_for(shop, driver), sqlalchemy.MetaData()
    metadata.reflect(engine, views=True)
    assert sorted(metadata.tables) == ["changes", "customers", "names", "totals"]
    customers = metadata.tables["customers"]
    assert [(c.name, str(c.type), c.nullable, c.primary_key, c.comment) for c in customers.columns] == [
        ("id", "BIGINT", False, True, None),
        ("name", "VARCHAR(40)", False, False, "In full"),
        ("Mixed Case", "TEXT", True, False, None),
        ("balance", "NUMERIC(12, 2)", True, False, None),
    ]
    assert customers.comment == "People"
    orders = sqlalchemy.Table("orders", metadata, schema="sales", autoload_with=engine)
    assert [column.name for column in orders.primary_key] == ["id", "line"]
    assert orders.c.customer.references(customers.c.id)
    with engine.connect() as connection:
        assert connection.execute(metadata.tables["changes"].select()).keys() == [
            *customers.columns.keys(),
            *("metadata$action", "metadata$isupdate", "metadata$row_id"),
        ]


@pytest.mark.parametrize("driver", ["psycopg", "psycopg2"])
def test_pandas_writes_replaces_and_reads(snowpond, driver):
    import pandas

    engine = engine_for(snowpond, driver)
    frame = pandas.DataFrame({"Some text": [*AWKWARD, None], "n": -(2**40), "f": 0.1, "b": True})
    frame["at"] = pandas.Timestamp("2030-01-07 01:02:03.456789")
    frame.head(1).to_sql("frame", engine)
    frame.to_sql("frame", engine, if_exists="replace")
    for source in ("frame", "select * from frame"):
        read = pandas.read_sql(source, engine, index_col="index").sort_index().rename_axis(None)
        pandas.testing.assert_frame_equal(read.astype({"at": frame["at"].dtype}), frame)


def test_adbc_gets_objects(shop):
    from adbc_driver_postgresql import dbapi

    with dbapi.connect(shop.url) as connection:
        [database] = connection.adbc_get_objects(db_schema_filter="sales").read_all().to_pylist()
        types = [str(each) for each in connection.adbc_get_table_schema("customers").types]
    [orders] = database["catalog_db_schemas"][0]["db_schema_tables"]
    columns = [f"{each['column_name']} {each['xdbc_type_name']}" for each in orders["table_columns"]]
    assert columns == ["id int8", "line int8", "customer int8", "placed timestamp", "details json"]
    keys = {each["constraint_type"]: each["constraint_column_names"] for each in orders["table_constraints"]}
    assert keys == {"PRIMARY KEY": ["id", "line"], "FOREIGN KEY": ["customer"]}
    assert types[:3] == ["int64", "string", "string"]


def test_odbc_lists_tables_columns_and_keys(shop):
    require("odbcinst")
    import pyodbc

    place = f"Server=127.0.0.1;Port={urlsplit(shop.url).port};Database=snowpond;Uid=tester"
    with closing(pyodbc.connect(f"Driver={{PostgreSQL Unicode}};{place}")) as connection:
        cursor = connection.cursor()
        tables = {row.table_name: row.table_type for row in cursor.tables(schema="public")}
        assert tables == {"changes": "VIEW", "customers": "TABLE", "names": "VIEW", "totals": "TABLE"}
        columns = [(row.column_name, row.type_name, row.nullable) for row in cursor.columns("customers")]
        assert columns == [
            ("id", "int8", 0),
            ("name", "varchar", 0),
            ("Mixed Case", "text", 1),
            ("balance", "numeric", 1),
        ]
        assert [row[3] for row in cursor.primaryKeys("orders", schema="sales")] == ["id", "line"]
        assert [row[5:8] for row in cursor.foreignKeys("customers")] == [("sales", "orders", "customer")]


def test_jdbc_metadata(shop):
    java = require("java"), "-XX:TieredStopAtLevel=1", "-cp", require("/usr/share/java/postgresql.jar")
    url = f"jdbc:postgresql://127.0.0.1:{urlsplit(shop.url).port}/snowpond?user=tester"
    done = subprocess.run([*java, Path(__file__).with_name("Metadata.java"), url], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "information_schema, pg_catalog, public, sales",
        "customers TABLE People, totals TABLE null, changes VIEW null, names VIEW null",
        "id int8 19 0 NO, name varchar 40 0 NO, Mixed Case text 2147483647 0 YES, balance numeric 12 2 YES",
        "id 1, line 2",
        "customer customers id",
        "customers_pkey id, name_key name",
        "doubled",
    ], done.stderr


def test_asyncpg_learns_array_types(snowpond):
    snowpond.sql("create table t (n int primary key, s text); insert into t values (1, 'a'), (2, 'b'), (3, 'c\\\\')")

    async def main():
        connection = await asyncpg.connect(snowpond.url)
        for condition, argument, found in [
            ("n = any($1)", [1, 3], [1, 3]),
            ("n = any($1::int[])", [2, None], [2]),
            ("s = any($1::text[])", ["c\\"], [3]),
            ("s <> all($1)", ["a"], [2, 3]),
        ]:
            assert [
                n for (n,) in await connection.fetch(f"select n from t where {condition} order by n", argument)
            ] == found
        row = await connection.fetchrow(
            "select conkey, contype, conrelid::regclass::text, array[conname is null] from pg_constraint"
            " where conrelid::regclass::text = any($1)",
            ["t"],
        )
        assert tuple(row) == ([1], b"p", "t", [False])
        await connection.close()

    asyncio.run(main())


def test_psycopg_fetches_a_type(shop):
    with psycopg.connect(shop.url) as connection:
        found = TypeInfo.fetch(connection, "bigint")
        assert (found.name, found.oid, found.array_oid) == ("int8", 20, 1016)
        assert TypeInfo.fetch(connection, "hstore") is None
