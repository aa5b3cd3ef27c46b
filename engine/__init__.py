"""Snowflake on DuckDB, in layers that docs/architecture.md lists. Start at `runtime.engine` and `runtime.session`."""
