"""PostgreSQL's functions that drivers and connection pools call."""

import psycopg


def test_they_describe_the_connection(snowpond):
    with psycopg.connect(snowpond.url, autocommit=True) as connection:
        version, pid, unlocked = connection.execute(
            "SELECT version(), pg_backend_pid(), pg_advisory_unlock_all()"
        ).fetchone()
        assert version.startswith("PostgreSQL ")
        assert (pid, unlocked) == (connection.info.backend_pid, "")
