"""COPY INTO a table: which files, which columns, which rows are bad, and what is remembered."""
