"""PostgreSQL's catalogs, made from ours and queried in PostgreSQL's SQL."""

LOADED_ON_FIRST_USE = True
