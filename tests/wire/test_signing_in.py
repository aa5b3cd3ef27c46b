import asyncio
import subprocess

import asyncpg
import pg8000.native
import psycopg
import pytest

from snowpond.engine.base.dialect import Dialect
from support.programs import require
from support.wire import Raw, connect, listening, query, startup, url_of

PASSWORD = "p@ss wörd"


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=127.0.0.1"
    subprocess.run([require("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    return {"tls_cert": folder / "cert", "tls_key": folder / "key"}


@pytest.mark.parametrize("encrypted", [False, True])
def test_drivers_sign_in_with_a_password(tls, encrypted):
    async def through_asyncpg():
        connection = await asyncpg.connect(url_of(server), password=PASSWORD)
        value = await connection.fetchval("select 1")
        await connection.close()
        return value

    with listening(password=PASSWORD, **tls if encrypted else {}) as server:
        with connect(server, password=PASSWORD) as db:
            assert (db.pgconn.ssl_in_use, db.execute("select current_user()").fetchone()) == (encrypted, ("TESTER",))
        with pg8000.native.Connection("tester", "127.0.0.1", "snowpond", server.port, PASSWORD) as other:
            assert other.run("select 1") == [[1]]
        assert asyncio.run(through_asyncpg()) == 1


def test_the_certificate_can_be_verified_and_bound_to(tls):
    options = {"sslmode": "verify-full", "sslrootcert": str(tls["tls_cert"]), "channel_binding": "require"}
    with listening(password=PASSWORD, **tls) as server, connect(server, password=PASSWORD, **options) as db:
        assert len(db.execute("select %s", ["x" * 1_000_000]).fetchone()[0]) == 1_000_000


def test_nothing_happens_without_the_password():
    with listening(password=PASSWORD) as server:
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            connect(server, password="wrong", dbname="intruded")
        with Raw(server, sign_in=False) as raw:
            assert raw.exchange(startup(), query("create database intruded")) == "RE"
        with connect(server, password=PASSWORD) as db, pytest.raises(psycopg.errors.InvalidCatalogName):
            db.execute("use database intruded")


def test_a_password_may_hold_what_saslprep_refuses():
    with listening(password="🦆") as server, connect(server, password="🦆") as db:
        assert db.execute("select 1").fetchone() == (1,)


def test_a_missing_database_is_created_unless_strict(server):
    with Raw(server, sign_in=False) as raw:
        assert "N" in raw.exchange(startup(database="fresh"))
        assert b"On Snowflake" in raw.bodies["N"]
    with listening(strict=True) as strict, Raw(strict, sign_in=False) as raw:
        raw.exchange(startup(database="fresh"))
        assert raw.states == ["3D000"]


@pytest.mark.parametrize(("style", "names"), [(Dialect.POSTGRES, ["a", "Bb"]), (Dialect.SNOWFLAKE, ["A", "Bb"])])
def test_headers_follow_the_style(style, names):
    with listening(dialect=style) as server, connect(server) as db:
        assert [column.name for column in db.execute('select 1 as a, 2 as "Bb"').description] == names
