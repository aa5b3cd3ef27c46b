"""What the server imports."""

from support.programs import run_snowpond


def test_nothing_is_imported_from_the_working_directory(tmp_path):
    for module in ("trio", "click", "datetime", "psycopg", "pyarrow", "json"):
        (tmp_path / f"{module}.py").write_text("raise SystemExit('imported')")
    script = """
        CREATE TASK t AS CREATE FUNCTION f() RETURNS FLOAT LANGUAGE JAVASCRIPT AS 'return 1';
        EXECUTE TASK t;
        SELECT f() AS n
    """
    ended = run_snowpond("run", "-", "--format=csv", input=script, cwd=tmp_path)
    assert (ended.stdout.split()[-2:], ended.stderr) == (["N", "1"], "")
