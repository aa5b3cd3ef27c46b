"""Tasks: what one is, its statements, its runs and their history."""
