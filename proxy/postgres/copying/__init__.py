"""PostgreSQL's COPY FROM STDIN and COPY TO STDOUT. Snowflake's COPY INTO is in `engine.features.loading`."""
