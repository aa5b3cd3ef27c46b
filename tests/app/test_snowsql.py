"""SnowSQL's commands in scripts."""

import pytest

from snowpond import Error
from snowpond.scripts import read_scripts


def read(folder, script, **variables):
    (folder / "main.sql").write_text(script)
    return read_scripts([folder / "main.sql"], variables)


def test_set_define_and_source_are_obeyed(tmp_path, monkeypatch, snowpond):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.sql").write_text("!define Column=word\nCREATE TABLE &{name}_1 (&column TEXT);")
    (tmp_path / "main.sql").write_text(
        "SELECT 'R&D' != '';\n"
        "!set variable_substitution=true;\n"
        "!define name=t\n"
        "!define said=it''s\n"
        "!source table.sql\n"
        "INSERT INTO &{name}_1 VALUES ('&said R&&D');"
    )
    snowpond.run("main.sql")
    assert snowpond.sql("SELECT word FROM t_1") == [("it's R&D",)]


def test_a_command_swallows_no_statement_and_lines_keep_their_numbers(tmp_path):
    script = "!define a=it's\nSELECT 1\n!= 2; !set variable_substitution=TRUE\n\nSELECT &b, '\n!print';"
    found = [(each.text, each.place.rpartition(":")[2]) for each in read(tmp_path, script, B="7")]
    assert found == [("SELECT 1\n!= 2", "2"), ("SELECT 7, '\n!print'", "5")]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("!print hello", "SnowSQL's !print is not supported"),
        ("!set output_file=x", "SnowSQL's !set output_file=x is not supported"),
        ("!source https://scripts.invalid/a.sql", "!source of a URL is not supported"),
        ("!source missing.sql", "Cannot !source missing.sql"),
        ("!source main.sql", "more than 20 deep"),
        ("!define a", "takes name=value"),
        ("SELECT &missing", "Variable missing is not defined"),
    ],
)
def test_the_rest_is_refused_with_its_line(tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Error, match=f"main.sql:2: .*{message}"):
        read(tmp_path, f"!set variable_substitution=true\n{line}\n;SELECT 1")
