"""Snowflake's values in PostgreSQL's text and binary formats."""
