"""The statements and functions that PostgreSQL has for its drivers' sake, and Snowflake has not."""
