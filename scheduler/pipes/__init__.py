"""Pipes: files that load by themselves. `queue` says which are due, and `ingestion` loads them."""
