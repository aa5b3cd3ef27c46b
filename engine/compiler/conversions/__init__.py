"""Casts between Snowflake's types, a file for each family."""
