import signal
import subprocess

import pytest

from support.programs import require
from support.wire import ENDLESS, is_running, listening, until, url_of


@pytest.fixture
def psql(snowpond):
    def run(script, **options):
        command = [require("psql"), "-XAt", "-P", "null=NULL", snowpond.url]
        return subprocess.run(command, input=script, capture_output=True, text=True, check=False, **options)

    return run


def test_a_script_with_variables_tags_and_an_error(psql):
    done = psql(
        r"""
        \set value 'C:\\new ''🦆'''
        create table t (s text, n number(5, 2));
        insert into t values (:'value', 1.5), (null, null);
        select * from t order by n;
        selec 1;
        \echo :SQLSTATE
        """
    )
    assert done.stdout.splitlines() == ["CREATE TABLE", "INSERT 0 2", "C:\\new '🦆'|1.50", "NULL|NULL", "42601"]
    assert "HINT:  Did you mean SELECT?" in done.stderr


def test_fetch_count_reads_through_a_cursor(psql):
    done = psql("\\set FETCH_COUNT 2\nselect * from values (1), (2), (3), (4), (5);")
    assert (done.stdout.split(), done.stderr) == (list("12345"), "")


def test_copy_moves_files_both_ways(psql, snowpond, tmp_path):
    data = 'id,name\n1,"a ""🦆"",\nb\\"\n2,\n3,""\n'
    (tmp_path / "in.csv").write_text(data)
    done = psql(
        "create table t (id int, name text);\n"
        "\\copy t from in.csv with (format csv, header)\n"
        "\\copy (select * from t order by id) to out.csv csv header\n"
        "copy t (name, id) from stdin;\ninline\t4\n\\.\n",
        cwd=tmp_path,
    )
    assert (done.stdout.split("\n"), done.stderr) == (["CREATE TABLE", "COPY 3", "COPY 3", "COPY 1", ""], "")
    assert snowpond.sql("select name from t order by id") == [('a "🦆",\nb\\',), (None,), ("",), ("inline",)]
    assert (tmp_path / "out.csv").read_text() == data


def test_copy_into_has_a_tag_that_psql_can_read(psql):
    done = psql(
        r"""
        create table t as select * from values (1), (2), (3);
        copy into @~/out from t \g /dev/null
        \echo :ROW_COUNT
        copy into t from @~/out \g /dev/null
        \echo :ROW_COUNT
        """
    )
    assert (done.stdout.splitlines(), done.stderr) == (["CREATE TABLE", "3", "3"], "")


def test_ctrl_c_cancels():
    with listening() as server:
        command = [require("psql"), "-X", url_of(server), "-c", ENDLESS]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            until(lambda: is_running(server))
            process.send_signal(signal.SIGINT)
            assert "ERROR:  SQL execution canceled" in process.communicate()[1]
