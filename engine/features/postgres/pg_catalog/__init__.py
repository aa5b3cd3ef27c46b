"""PostgreSQL's catalogs, made from ours and queried in PostgreSQL's SQL.

For `SELECT relname FROM pg_class`, `marks.py` notices `pg_class`, and `statement.py` checks that the query reads
nothing but catalogs. `translation/` binds it by PostgreSQL's rules, against the columns in `schema/`, and writes
DuckDB's SQL. That runs on the in-memory tables of `mirror.py`, which `contents/` fills from the engine's catalog.
"""

LOADED_ON_FIRST_USE = True
