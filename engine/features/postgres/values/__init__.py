"""PostgreSQL's types: which stands for each of Snowflake's, and a value's text and binary forms."""
