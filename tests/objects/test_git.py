"""Git repositories, over a clone that each test makes."""

from pathlib import Path

import pytest
from dulwich import porcelain
from dulwich.repo import Repo

from snowpond import Error, Snowpond
from support.programs import run_snowpond

ORIGIN = "https://git.invalid/team/pipelines.git"
CREATE = f"""
CREATE API INTEGRATION hub API_PROVIDER = git_https_api
  API_ALLOWED_PREFIXES = ('https://git.invalid/team') ENABLED = TRUE;
CREATE SECRET login TYPE = PASSWORD USERNAME = 'ci' PASSWORD = 'made-up';
CREATE GIT REPOSITORY repo ORIGIN = '{ORIGIN}' API_INTEGRATION = hub GIT_CREDENTIALS = login
"""
WHO = b"Ada <ada@git.invalid>"


def commit(clone, **files):
    for name, text in files.items():
        path = Path(clone.path, "sql", f"{name}.sql")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        porcelain.add(clone, [path])
    return porcelain.commit(clone, b"Change", author=WHO, committer=WHO).decode()


@pytest.fixture
def clone(tmp_path):
    with Repo.init(tmp_path / "clone", mkdir=True, default_branch=b"main") as clone:
        commit(clone, deploy="EXECUTE IMMEDIATE FROM './answer.sql';", answer="SELECT 1;")
        yield clone


def test_branches_tags_and_commits_are_a_stage_as_of_the_last_fetch(clone, tmp_path):
    settings = {"map_urls": {ORIGIN: clone.path}, "data": tmp_path / "store"}
    first = clone.head().decode()
    porcelain.tag_create(clone, b"v1", author=WHO, message=b"The first", annotated=True)
    with Snowpond(**settings) as pond:
        pond.sql(CREATE)
    second = commit(clone, answer="SELECT 2;")
    clone.refs[b"refs/remotes/origin/fix/sum"] = second.encode()
    Path(clone.path, "sql/answer.sql").write_text("SELECT 'not committed';")

    with Snowpond(**settings) as pond:

        def answer(scope):
            return pond.sql(f"EXECUTE IMMEDIATE FROM @repo/{scope}/sql/deploy.sql")[0][0]

        assert answer("branches/main") == 1
        with pytest.raises(Error, match="was not found in the Git repository"):
            answer(f"commits/{second}")
        fetched = pond.sql("ALTER GIT REPOSITORY repo FETCH")
        assert fetched == [("Branch", "fix/sum", "NEW"), ("Branch", "main", "FAST_FORWARD")]
        scopes = "branches/main", 'branches/"fix/sum"', "tags/v1", f"commits/{first}"
        assert list(map(answer, scopes)) == [2, 2, 1, 1]
        assert pond.sql("SHOW GIT BRANCHES LIKE 'm%' IN repo") == [("main", "/branches/main", "", second)]
        assert pond.sql("SHOW GIT TAGS IN repo") == [("v1", "/tags/v1", first, WHO.decode(), "The first")]
        blob = clone.open_index()[b"sql/answer.sql"].sha.decode()
        assert pond.sql("LS @repo/branches/main")[0][:4] == ("repo/branches/main/sql/answer.sql", 9, "", blob)
        assert pond.sql("SELECT $1 FROM @repo/tags/v1/sql/answer.sql") == [("SELECT 1;",)]
        copied = pond.sql("CREATE STAGE shelf; COPY FILES INTO @shelf/v1/ FROM @repo/tags/v1/sql/")
        assert copied == [("v1/answer.sql",), ("v1/deploy.sql",)]
        pond.sql("CREATE SCHEMA twin CLONE public; USE SCHEMA twin")
        assert answer("tags/v1") == 1
        pond.sql(pond.sql("SELECT GET_DDL('git_repository', 'repo')")[0][0])
        assert pond.sql("DESC GIT REPOSITORY repo")[0][4:7] == (ORIGIN, "HUB", "SNOWPOND.PUBLIC.LOGIN")


def test_it_is_read_only_and_runs_no_program_of_the_clone(clone, tmp_path):
    trace = tmp_path / "trace"
    program = tmp_path / "program"
    program.write_text(f"#!/bin/sh\ntouch {trace}\ncat\n")
    program.chmod(0o755)
    Path(clone.path, "link.sql").symlink_to(program)
    Path(clone.path, ".gitattributes").write_text("*.sql filter=own diff=own\n")
    porcelain.add(clone, [Path(clone.path, name) for name in ("link.sql", ".gitattributes")])
    commit(clone)
    for hook in ("post-checkout", "reference-transaction", "pre-auto-gc"):
        Path(clone.controldir(), "hooks", hook).symlink_to(program)
    with Path(clone.controldir(), "config").open("a") as config:
        config.write(f'[core]\nfsmonitor = {program}\n[filter "own"]\nsmudge = {program}\nclean = {program}\n')

    with Snowpond(map_urls={ORIGIN: clone.path}) as pond:
        pond.sql(f"{CREATE}; ALTER GIT REPOSITORY repo FETCH")
        assert pond.sql("EXECUTE IMMEDIATE FROM @repo/branches/main/sql/answer.sql") == [(1,)]
        assert pond.sql("SELECT $1 FROM @repo/branches/main/link.sql") == [(str(program),)]
        refusals = {
            "REMOVE @repo/branches/main/": "read-only",
            "COPY INTO @repo/branches/main/x FROM (SELECT 1)": "read-only",
            "LIST @repo": "must specify a scope",
            "EXECUTE IMMEDIATE FROM @repo/branches/main/../../config": "was not found",
            "CREATE GIT REPOSITORY r ORIGIN = 'https://other.invalid/r' API_INTEGRATION = hub": "is not allowed",
            "CREATE GIT REPOSITORY r ORIGIN = 'https://me:hush@git.invalid/team' API_INTEGRATION = hub": "hold no",
            "GRANT USAGE ON DATABASE snowpond TO sysadmin; GRANT USAGE ON SCHEMA public TO sysadmin; "
            "GRANT READ ON GIT REPOSITORY repo TO sysadmin; USE ROLE sysadmin; LS @repo/branches/main; "
            "ALTER GIT REPOSITORY repo FETCH": "Insufficient privileges",
        }
        for statement, message in refusals.items():
            with pytest.raises(Error, match=message):
                pond.sql(statement)
        assert "hush" not in str(pond.sql("SELECT query_text FROM TABLE(INFORMATION_SCHEMA.QUERY_HISTORY())"))
    assert not trace.exists()


def test_loads_imports_and_dbt_projects_come_from_a_repository(clone):
    files = {
        "seeds.csv": "1\n2\n",
        "doubling.py": "def double(n): return 2 * n",
        "shop/dbt_project.yml": "{name: shop, profile: shop}",
        "shop/profiles.yml": "{shop: {target: dev, outputs: {dev: {type: snowflake, database: snowpond, "
        "schema: public, role: accountadmin, warehouse: compute_wh}}}}",
    }
    Path(clone.path, "shop").mkdir()
    for name, text in files.items():
        Path(clone.path, name).write_text(text)
    porcelain.add(clone)
    commit(clone)
    script = f"""{CREATE};
        CREATE DBT PROJECT shop FROM '@repo/branches/main/shop' AUTO_COMPILE = FALSE;
        CREATE FUNCTION twice(n INT) RETURNS INT LANGUAGE PYTHON RUNTIME_VERSION = '3.11'
          IMPORTS = ('@repo/branches/main/doubling.py') HANDLER = 'doubling.double';
        CREATE TABLE seeds (n INT);
        COPY INTO seeds FROM @repo/branches/main/ FILES = ('seeds.csv');
        COPY INTO seeds FROM @repo/branches/main/seeds.csv;
        SELECT SUM(twice(n)) FROM seeds"""
    ended = run_snowpond("run", "-", "--format=csv", f"--map-url={ORIGIN}={clone.path}", input=script)
    assert (ended.returncode, ended.stdout.split()[-1:]) == (0, ["6"]), ended.stderr
