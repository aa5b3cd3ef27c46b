"""Everything that speaks DuckDB: its trees, its values, its errors and the open database."""
