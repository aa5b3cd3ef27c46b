import pytest

from snowpond import Snowpond

OBJECTS = """
CREATE SCHEMA other; CREATE TABLE a (n INT); CREATE TABLE b (n INT);
CREATE PROCEDURE as_owner() RETURNS INT AS BEGIN DELETE FROM a; END;
CREATE PROCEDURE as_caller() RETURNS INT EXECUTE AS CALLER AS BEGIN DELETE FROM a; END;
USE SCHEMA public; CREATE TABLE a (n INT); CREATE TABLE b (n INT); CREATE TABLE c (n INT); CREATE STAGE files;
CREATE PROCEDURE again(n INT) RETURNS INT AS BEGIN INSERT INTO c VALUES (:n); CALL again(:n - 1); END;
CREATE PROCEDURE again() RETURNS INT AS BEGIN TRUNCATE b; END;
CREATE TASK next AS SELECT 1;
"""


@pytest.fixture(scope="module")
def pond():
    with Snowpond() as pond:
        pond.sql(OBJECTS)
        yield pond


def links(pond):
    rows = pond.sql("SELECT source_name, link, target_name FROM SNOWPOND.LOCAL.LINEAGE")
    return {" ".join(row).replace("SNOWPOND.", "").replace("PUBLIC.", "").lower() for row in rows}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("INSERT INTO a SELECT * FROM b JOIN other.b USING (n)", "t write a, b read t, other.b read t"),
        ("UPDATE a SET n = 1 FROM b WHERE b.n IN (SELECT n FROM c)", "t write a, b read t, c read t"),
        ("DELETE FROM a USING b WHERE a.n = b.n", "t write a, b read t"),
        ("MERGE INTO a x USING b ON x.n = b.n WHEN MATCHED THEN DELETE", "t write a, b read t"),
        ("INSERT ALL INTO a INTO b SELECT * FROM c", "t write a, t write b, c read t"),
        ("CREATE OR REPLACE TABLE a AS SELECT * FROM b", "t write a, b read t"),
        ("CREATE OR REPLACE TABLE a CLONE b", "t write a, b read t"),
        ("COPY INTO a FROM @files/today", "t write a, files read t"),
        ("COPY INTO a FROM (SELECT $1 FROM @files)", "t write a, files read t"),
        ("COPY INTO @files FROM a", "t write files, a read t"),
        ("EXECUTE TASK next", "t execute next"),
        ("SELECT 'FROM a' /* FROM b */ FROM IDENTIFIER('c'), missing", "c read t"),
        ("WITH a AS (SELECT * FROM b), b AS (SELECT * FROM a) SELECT * FROM b", "b read t"),
        ("WITH c AS (SELECT * FROM c) SELECT * FROM c", "c read t"),
        ("WITH RECURSIVE c AS (SELECT n FROM a UNION ALL SELECT n FROM c) SELECT * FROM c", "a read t"),
        (
            "BEGIN IF ((SELECT MAX(n) FROM a) > 0) THEN TRUNCATE b; END IF;"
            " EXCEPTION WHEN OTHER THEN INSERT INTO c VALUES (:sqlcode); END",
            "a read t, t write b, t write c",
        ),
        ("DECLARE x STRING := 'a'; BEGIN DELETE FROM IDENTIFIER(:x); TRUNCATE b; END", "t write b"),
        ("BEGIN USE SCHEMA other; TRUNCATE a; TRUNCATE snowpond.other.b; END", "t write other.b"),
        ("EXECUTE IMMEDIATE $$ BEGIN TRUNCATE a; END; $$", "t write a"),
        ("CALL again(3)", "t write c"),
        ("CALL other.as_owner()", "t write other.a"),
        ("CALL other.as_caller()", "t write a"),
    ],
)
def test_what_a_task_reads_and_writes(pond, body, expected):
    pond.sql(f"CREATE OR REPLACE TASK t AS {body}")
    assert links(pond) == set(expected.split(", "))


def test_the_links_of_each_kind_follow_the_catalog(snowpond):
    snowpond.sql("""
        CREATE STAGE files; CREATE TABLE raw (n INT); CREATE PIPE loader AS COPY INTO raw FROM @files;
        CREATE STREAM news ON TABLE raw; CREATE VIEW clean AS SELECT * FROM raw;
        CREATE DYNAMIC TABLE sums TARGET_LAG = DOWNSTREAM WAREHOUSE = compute_wh AS SELECT SUM(n) n FROM clean;
        CREATE TASK root WAREHOUSE = compute_wh WHEN SYSTEM$STREAM_HAS_DATA('news') AS SELECT 1;
        CREATE TASK child AFTER root AS SELECT 1; CREATE TASK last FINALIZE = root AS SELECT 1;
    """)
    lasting = {"files read loader", "clean read sums", "news when root", "root after child", "root finalize last"}
    assert links(snowpond) == lasting | {"loader write raw", "raw track news", "raw read clean"}
    snowpond.sql("ALTER TABLE raw RENAME TO moved")
    assert links(snowpond) == lasting | {"moved track news"}
