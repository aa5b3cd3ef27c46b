"""Expressions and functions that only PostgreSQL has."""
