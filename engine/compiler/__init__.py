"""From Snowflake's queries and expressions to DuckDB's."""
