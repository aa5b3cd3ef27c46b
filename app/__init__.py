"""Snowflake pipelines on a laptop."""
