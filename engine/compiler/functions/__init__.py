"""Snowflake's functions and operators, a file for each family. `table` says how to add one."""
