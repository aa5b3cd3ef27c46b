"""Tasks: their definition, their statements, their runs and their history."""
