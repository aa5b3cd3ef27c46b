"""How a query's result changed between two versions of its tables. Streams and incremental refresh share it."""
