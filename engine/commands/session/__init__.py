"""Queries, EXPLAIN, and the statements that change a session or its transaction."""
