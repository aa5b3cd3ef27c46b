"""A folder for each thing that a Snowflake user would name."""
