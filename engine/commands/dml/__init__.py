"""INSERT, UPDATE, DELETE and MERGE, each lowered to a delta."""
