"""Runs the SQL cases in `tests/cases`. The README there gives their format."""
