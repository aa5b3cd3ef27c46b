"""PostgreSQL's SQL as DuckDB's. Every name is resolved here, so a query reaches only what this package lists."""
