"""Snowflake on DuckDB. Start at `engine.Engine` and `sessions.session.Session`."""
