"""Data metric functions, and their associations with tables. `scheduler/data_metrics` runs those on schedule."""
