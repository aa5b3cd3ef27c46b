"""What the catalog and the history say of themselves: SHOW, DESCRIBE, INFORMATION_SCHEMA, GET_DDL."""
