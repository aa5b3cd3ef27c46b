"""When things run, and what happened."""
