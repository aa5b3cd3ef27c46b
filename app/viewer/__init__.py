"""A live, read-only page of the pipelines in a server."""
