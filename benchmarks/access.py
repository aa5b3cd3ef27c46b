"""A privilege check must cost next to nothing, however deep the roles and however many the grants."""

from collections.abc import Iterator

import psycopg

from benchmarks.harness import Figure, ratio, served
from snowpond.engine.base.data import replace

_LEVELS, _ROLES, _TABLES = 10, 100, 100
_QUERY = "SELECT n FROM t0 WHERE n = 1"


def measure() -> Iterator[Figure]:
    with served() as admin, psycopg.connect(admin.url, autocommit=True, prepare_threshold=None) as connection:
        roles = ", ".join(f"r{number}" for number in range(_ROLES))
        admin.sql("; ".join(f"CREATE ROLE r{number}" for number in range(_ROLES)))
        admin.sql("; ".join(f"CREATE TABLE t{number} (n INT)" for number in range(_TABLES)))
        admin.sql(f"INSERT INTO t0 VALUES (1); GRANT SELECT ON ALL TABLES IN SCHEMA public TO {roles}")
        for container in ("DATABASE snowpond", "SCHEMA public", "WAREHOUSE compute_wh"):
            admin.sql(f"GRANT USAGE ON {container} TO {roles}")
        for level in range(1, _LEVELS + 1):
            admin.sql(f"CREATE ROLE level{level}")
            admin.sql(f"GRANT ROLE {f'level{level - 1}' if level > 1 else f'r{_ROLES - 1}'} TO ROLE level{level}")
        deep = replace(admin, connection=connection)
        deep.sql(f"USE ROLE level{_LEVELS}")
        yield ratio(
            "A repeated small query under a role ten levels deep, among 10,000 grants, against ACCOUNTADMIN",
            lambda: deep.send(_QUERY),
            lambda: admin.send(_QUERY),
            target=1.15,
            rounds=1000,
        )
