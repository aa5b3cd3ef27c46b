"""The two dialects. A session has one, which users know as its CLIENT_STYLE, and stored SQL keeps its author's.

Both are Snowflake's SQL. They differ in what they make of PostgreSQL's, which is in `features/postgres/`:

                                                        SNOWFLAKE              POSTGRES
    syntax that only PostgreSQL has: DISTINCT ON        accepted, with NOTICE  accepted
    the same under --strict                             refused                accepted, with NOTICE
    text that both systems take: `SET jit = 1`          Snowflake's meaning    PostgreSQL's, where its tools need it
    unquoted names in results                           upper case             lower case

Syntax that only PostgreSQL has is found by `syntax/foreign.py`, or its rule calls `allow_postgres`, on the session or
the binder's context. A rule for text that both take must test the dialect, so that nothing of PostgreSQL's changes the
answer of valid Snowflake SQL.
"""

from enum import StrEnum


class Dialect(StrEnum):
    POSTGRES = "postgres"
    SNOWFLAKE = "snowflake"
