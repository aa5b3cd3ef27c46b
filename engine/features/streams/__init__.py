"""Streams, CHANGES and Time Travel: three views of a table's versions."""
