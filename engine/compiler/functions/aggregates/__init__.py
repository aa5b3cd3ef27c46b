"""Aggregate functions. Most may also have OVER."""
