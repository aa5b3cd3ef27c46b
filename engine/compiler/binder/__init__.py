"""Resolves names and types in one pass, and lowers Snowflake's queries to DuckDB's."""
