"""A session, and what it remembers between statements."""
