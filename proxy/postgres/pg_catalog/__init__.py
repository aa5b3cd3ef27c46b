"""PostgreSQL's catalogs, made from ours and queried in PostgreSQL's SQL."""
