"""SQL reaches only the folders that it was given, and a file cannot make the server hold all that it unpacks to."""

import gzip
import tracemalloc

import pytest

from snowpond import Error, Snowpond
from snowpond.engine.features.loading.reading import csv_records, json_records


@pytest.fixture
def outside(tmp_path):
    path = tmp_path / "outside" / "private.csv"
    path.parent.mkdir()
    path.write_text("private\n")
    return path


def test_no_url_leads_outside_the_allowed_and_mapped_folders(dock, outside):
    dock.drop("a.csv", "a\n")
    (dock.root / "link").symlink_to(outside.parent)
    dock.sql(f"CREATE STAGE own; CREATE TABLE t AS SELECT 'x' AS v; PUT file://{dock.folder}/a.csv @own")
    for folder in (outside.parent, f"{dock.root}/../outside", f"{dock.root}/link"):
        for statement in (
            f"PUT file://{folder}/private.csv @own",
            f"PUT file://{folder}/*.csv @own",
            f"GET @own file://{folder}/",
            f"COPY INTO t FROM 'file://{folder}/'",
            f"COPY INTO 'file://{folder}/out' FROM t",
            f"CREATE OR REPLACE STAGE s URL = 'file://{folder}/'; LIST @s",
        ):
            with pytest.raises(Error, match="--allow-path"):
                dock.sql(statement)
    with pytest.raises(Error, match="outside"):
        dock.sql("COPY INTO t FROM 's3://bucket/../outside/'")
    assert list(outside.parent.iterdir()) == [outside]


def test_no_path_or_link_leads_outside_a_stage(dock, outside):
    dock.drop("a.csv", "a\n")
    (dock.folder / "file.csv").symlink_to(outside)
    (dock.folder / "folder").symlink_to(outside.parent)
    assert dock.sql("SELECT $1 FROM @inbox") == [("a",)]
    assert dock.sql("LIST @inbox/../../outside/") == dock.sql("REMOVE @inbox/folder/") == []
    for path in ("../x", "folder/x", "file.csv"):
        with pytest.raises(Error, match="outside the stage"):
            dock.sql(f"COPY INTO @inbox/{path} FROM (SELECT 1) SINGLE = TRUE OVERWRITE = TRUE")
    assert outside.read_text() == "private\n"


def test_put_tells_nothing_of_what_is_outside(dock, outside):
    dock.drop("a.csv", "a\n")
    (dock.root / "link").symlink_to(outside.parent)
    for path in ("*/../../outside/*", "*/../../*/*.csv", "l*/*", "l*/private.csv", "l*/missing.csv"):
        with pytest.raises(Error) as refusal:
            dock.sql(f"PUT file://{dock.root}/{path} @~")
        assert refusal.value.message == f"File doesn't exist: '{dock.root}/{path}'"
    assert [row[0] for row in dock.sql(f"PUT file://{dock.root}/*/?.csv @~")] == ["a.csv"]


def test_no_pattern_takes_exponential_time(dock):
    dock.drop("a" * 100 + ".json", "")
    assert dock.sql("LIST @inbox PATTERN = '([a-z0-9_]+/?)*[.]csv'") == []
    with pytest.raises(Error, match="doesn't exist"):
        dock.sql(f"PUT file://{dock.folder}/{'*a' * 30}*b @~")


def test_the_signature_in_a_url_is_not_kept(dock):
    url = "s3://bucket/raw/?sv=2030-01-01&sig=hunter2%3D&sp=r"
    dock.sql(f"""
        CREATE STAGE lake URL = '{url}'; CREATE TABLE t (n INT); COPY INTO @lake FROM (SELECT 7);
        CREATE STORAGE INTEGRATION i TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = S3 STORAGE_AWS_ROLE_ARN = 'r'
            ENABLED = TRUE STORAGE_ALLOWED_LOCATIONS = ('{url}');
        CREATE TASK k AS COPY INTO t FROM '{url}'; EXECUTE TASK k;
        CREATE PROCEDURE p() RETURNS INT AS $$ BEGIN ALTER STAGE lake SET URL = '{url}'; END $$; CALL p()
    """)
    assert dock.sql("SELECT n FROM t") == [(7,)]
    for mistake in (
        f"EXECUTE IMMEDIATE FROM '{url}'",
        f"LIST '{url}'",
        f"PUT '{url}' @lake",
        f"CREATE STAGE x URL = '{url.replace('bucket', 'b')}'; LS @x",
    ):
        with pytest.raises(Error):
            dock.sql(mistake)
    views = [
        f"SELECT * FROM snowflake.account_usage.{view}" for view in ("query_history", "procedures", "copy_history")
    ]
    for query in ("SHOW STAGES", "DESC STAGE lake", "DESC INTEGRATION i", "SELECT GET_DDL('task', 'k')", *views):
        assert "hunter2" not in str(dock.sql(query))


def test_dots_are_literal_in_an_internal_stage(dock):
    dock.sql(f"CREATE STAGE own; PUT file://{dock.drop('a.csv', 'a')} @own/../../50%/")
    assert dock.sql("SELECT METADATA$FILENAME, $1 FROM @own/../") == [("../../50%/a.csv.gz", "a")]


def test_the_store_is_hidden_even_inside_an_allowed_folder(tmp_path):
    with Snowpond(data=tmp_path / "store", allow_paths=[tmp_path]) as pond:
        assert pond.sql(f"CREATE STAGE everything URL = 'file://{tmp_path}/'; REMOVE @everything") == []
        with pytest.raises(Error, match="--allow-path"):
            pond.sql(f"PUT file://{tmp_path}/store/snowpond.duckdb @~")


def test_a_cloud_url_needs_a_mapping(dock, tmp_path):
    dock.sql("""
        CREATE STAGE lake URL = 's3://bucket/raw' CREDENTIALS = (AWS_KEY_ID = 'id' AWS_SECRET_KEY = 'hunter2');
        CREATE STAGE far URL = 's3://bucket2/raw/';
        COPY INTO @lake/day/ FROM (SELECT 7)
    """)
    assert (tmp_path / "bucket/raw/day/data_0_0_0.csv.gz").exists()
    assert dock.sql("LIST @lake")[0][0] == "s3://bucket/raw/day/data_0_0_0.csv.gz"
    assert dock.sql("SELECT METADATA$FILENAME, $1 FROM @lake") == [("raw/day/data_0_0_0.csv.gz", "7")]
    assert dock.sql("CREATE TABLE t (n INT); COPY INTO t FROM s3://bucket/raw/day/data")[0][1] == "LOADED"
    assert dock.sql("COPY INTO t FROM @lake") == [("Copy executed with 0 files processed.",)]
    assert "hunter2" not in str([dock.sql("DESC STAGE lake"), dock.sql("SHOW STAGES")])
    with pytest.raises(Error, match="--map-url s3://bucket2=DIR"):
        dock.sql("LIST @far")


@pytest.mark.parametrize(("type_", "start"), [("CSV", b""), ("JSON", b'"')])
def test_an_endless_record_is_refused_before_it_fills_memory(dock, monkeypatch, type_, start):
    for reader in (csv_records, json_records):
        monkeypatch.setattr(reader, "LONGEST_RECORD", 2**20)
    dock.drop("endless.gz", gzip.compress(start) + gzip.compress(b"a" * 2**20) * 1000)
    dock.sql("CREATE TABLE t (v VARIANT)")
    tracemalloc.start()
    try:
        with pytest.raises(Error, match="longer than"):
            dock.sql(f"COPY INTO t FROM @inbox FILE_FORMAT = (TYPE = {type_})")
        assert tracemalloc.get_traced_memory()[1] < 2**25
    finally:
        tracemalloc.stop()


def test_a_load_that_aborts_reads_no_further(dock):
    dock.drop("blank.gz", gzip.compress(b"\n" * 2**20) * 1000)
    with pytest.raises(Error, match="line 1,"):
        dock.sql("CREATE TABLE t (a INT, b INT); COPY INTO t FROM @inbox")
