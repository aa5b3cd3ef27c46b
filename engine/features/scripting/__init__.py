"""Snowflake Scripting, dynamic SQL and stored procedures."""
