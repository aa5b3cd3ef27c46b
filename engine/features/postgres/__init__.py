"""PostgreSQL's dialect: the SQL that its drivers and tools send, and Snowflake does not have.

    expressions/, statements/   the syntax and functions
    dbt.py                      special cases for what dbt-postgres generates
    catalogs.py, pg_catalog/    `pg_catalog`, and PostgreSQL's `information_schema`
    values/                     PostgreSQL's types: their OIDs, and their text and binary forms
    connection.py               a client's prepared statements and cursors; settings.py has its settings

Nothing here reads or writes a socket. That is `proxy/postgres/`, which uses this package through `api.py`.
"""
