"""A statement sees one state of the catalog, whatever another session commits while it resolves its names."""

import random
from contextlib import suppress

import psycopg
import pytest

from snowpond.engine.base.errors import SqlError
from snowpond.engine.base.settings import Settings
from snowpond.engine.catalog.catalog import Catalog
from snowpond.engine.catalog.indexes import Indexes
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.model.objects import CatalogObject, Relation, Schema, Table
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.plans import Plan

SWAP = "ALTER TABLE a SWAP WITH b"
BOTH = "SELECT v FROM a UNION ALL SELECT v FROM b"
TOTAL = "SELECT SUM(v) FROM sink"


@pytest.fixture
def other(snowpond):
    snowpond.sql("CREATE TABLE a AS SELECT 1::INT v; CREATE TABLE b AS SELECT 2::INT v; CREATE TABLE sink (v INT)")
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        yield connection


@pytest.fixture
def after(other, monkeypatch):
    """The other session runs `text` once a method has first returned the object called `name`."""

    def arrange(name, text, owner=Lookup, method="child"):
        original = getattr(owner, method)

        def followed(self, *arguments, **keywords):
            found = original(self, *arguments, **keywords)
            if getattr(self, "catalog", self).lock.is_held_by_this_thread:
                return found
            if any(each and each.name == name for each in (found if isinstance(found, list) else [found])):
                monkeypatch.setattr(owner, method, original)
                other.execute(text)
            return found

        monkeypatch.setattr(owner, method, followed)

    return arrange


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (SWAP, f"SELECT SUM(v) FROM ({BOTH})"),
        (SWAP, f"INSERT INTO sink {BOTH}; {TOTAL}"),
        (SWAP, f"INSERT ALL INTO sink {BOTH}; {TOTAL}"),
        (SWAP, f"CREATE OR REPLACE TABLE sink AS {BOTH}; {TOTAL}"),
        (SWAP, "INSERT INTO a SELECT v FROM b; SELECT SUM(DISTINCT v) FROM a"),
        ("ALTER TABLE b RENAME TO c; ALTER TABLE a RENAME TO b", f"SELECT SUM(v) FROM ({BOTH})"),
        ("CREATE OR REPLACE TABLE b AS SELECT 7 v", f"SELECT SUM(v) FROM ({BOTH})"),
    ],
)
def test_each_table_is_read_once(snowpond, after, change, text):
    after("A", change)
    assert snowpond.sql(text) == [(3,)]


def test_a_view_and_its_tables_are_of_one_catalog(snowpond, after):
    snowpond.sql("CREATE VIEW w AS SELECT v FROM b")
    after("A", SWAP)
    assert snowpond.sql("SELECT a.v + w.v FROM a, w") == [(3,)]


def test_a_schema_is_swapped_before_a_query_or_after_it(snowpond, after):
    snowpond.sql("CREATE SCHEMA next CLONE public; UPDATE next.b SET v = 20; USE SCHEMA public")
    after("A", "ALTER SCHEMA public SWAP WITH next")
    assert snowpond.sql("SELECT public.a.v + public.b.v FROM public.a, public.b") == [(3,)]


def test_a_refresh_is_of_one_catalog(snowpond, after):
    snowpond.sql(f"""
        CREATE DYNAMIC TABLE d TARGET_LAG = '1 hour' WAREHOUSE = compute_wh AS SELECT SUM(v) v FROM ({BOTH});
        INSERT INTO a VALUES (0); COMMENT ON TABLE sink IS 'so that the query is bound again'""")
    after("A", SWAP)
    assert snowpond.sql("ALTER DYNAMIC TABLE d REFRESH; SELECT * FROM d") == [(3,)]


@pytest.mark.parametrize(
    "text",
    [
        "SELECT v FROM a",
        f"INSERT INTO sink SELECT v FROM a; {TOTAL}",
        "CREATE TABLE c AS SELECT v FROM a; SELECT * FROM c",
    ],
)
def test_a_table_that_was_swapped_out_and_emptied_is_not_read(snowpond, after, text):
    after("A", f"{SWAP}; TRUNCATE b")
    assert snowpond.sql(text) == [(2,)]


@pytest.mark.parametrize(
    "text",
    [
        f"INSERT INTO sink SELECT v FROM a; {TOTAL}",
        "SELECT v FROM a",
        "SELECT v FROM a WHERE RANDOM() IS NOT NULL",
        "BEGIN RETURN (SELECT SUM(v) FROM a); END",
        f"BEGIN; INSERT INTO sink SELECT v FROM a; COMMIT; {TOTAL}",
        f"INSERT ALL INTO sink SELECT v FROM a; {TOTAL}",
        f"MERGE INTO sink USING a ON FALSE WHEN NOT MATCHED THEN INSERT VALUES (a.v); {TOTAL}",
        "CREATE TABLE c AS SELECT v FROM a; SELECT * FROM c",
        "COPY INTO @~/out FROM a; SELECT $1::INT FROM @~/out",
    ],
)
def test_nor_if_that_happens_just_before_duckdb_starts(snowpond, other, monkeypatch, text):
    arguments = Plan.arguments

    def followed(plan, *given):
        monkeypatch.setattr(Plan, "arguments", arguments)
        other.execute(f"{SWAP}; TRUNCATE b")
        return arguments(plan, *given)

    monkeypatch.setattr(Plan, "arguments", followed)
    assert snowpond.sql(text) == [(2,)]


@pytest.mark.parametrize(("text", "rows"), [(SWAP, [(1,), (2,)]), ("DROP TABLE a; CREATE TABLE a (v INT)", [(1,)])])
def test_ddl_acts_on_the_table_that_has_the_name_by_then(snowpond, after, text, rows):
    after("A", SWAP)
    snowpond.sql(text)
    assert snowpond.sql(BOTH) == rows


def test_copy_from_a_client_fills_one_table(snowpond, other):
    with (
        psycopg.connect(snowpond.url, autocommit=True) as connection,
        connection.cursor().copy("COPY a FROM STDIN") as copy,
    ):
        other.execute(SWAP)
        copy.write_row([5])
    assert snowpond.sql("SELECT v FROM b ORDER BY v") == [(1,), (5,)]


def test_show_is_of_one_catalog(snowpond, after):
    after("A", "CREATE SCHEMA next; ALTER SCHEMA public SWAP WITH next", Catalog, "all")
    assert {row[3] for row in snowpond.sql("SHOW TABLES")} == {"PUBLIC"}


def test_half_of_a_swap_is_never_seen(snowpond, other, monkeypatch):
    install, seen = Indexes.install, []

    def install_and_look(indexes, target):
        install(indexes, target)
        seen.append(snowpond.sql("SELECT a.v, b.v FROM a, b"))

    snowpond.sql("SELECT a.v, b.v FROM a, b")
    monkeypatch.setattr(Indexes, "install", install_and_look)
    other.execute(SWAP)
    assert seen == [[(1, 2)], [(1, 2)]]


def test_every_snapshot_keeps_its_answers_through_random_ddl():
    def answers(catalog):
        schemas = catalog.all(Schema, dropped=True)
        lists = [catalog.all(CatalogObject), catalog.all_named(Table, "T", or_longer=True, dropped=True)]
        lists += [catalog.all_named(Table, "t1"), [each for s in schemas for each in catalog.children(s.id, Table)]]
        named = [each for s in schemas for n in range(3) for each in catalog.named(s.id, Relation.NAMESPACE, f"T{n}")]
        return [sorted((each.id, catalog.path(each)) for each in found) for found in (*lists, named)]

    choose = random.Random(1).choice
    forms = ("CREATE OR REPLACE TABLE {} (n INT)", "ALTER TABLE {} RENAME TO {}", "ALTER TABLE {} SWAP WITH {}")
    forms += ("DROP TABLE {}", "UNDROP TABLE {}", "ALTER SCHEMA x SWAP WITH y", "CREATE OR REPLACE SCHEMA y CLONE x")
    names = [f"{schema}.t{n}" for schema in "xy" for n in range(3)]
    with Engine(Settings()) as engine, engine.connect() as session:
        session.execute("CREATE SCHEMA x")
        taken = []
        for _ in range(80):
            taken.append((engine.catalog.snapshot(), answers(engine.catalog)))
            with suppress(SqlError):
                session.execute(choose(forms).format(choose(names), choose(names)))
        assert len({snapshot.version for snapshot, _ in taken}) > 20
        assert [answers(snapshot) for snapshot, _ in taken] == [expected for _, expected in taken]
