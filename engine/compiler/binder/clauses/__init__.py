"""Clauses that only some queries have, each in terms of the binder proper."""
