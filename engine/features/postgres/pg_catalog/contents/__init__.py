"""The rows of each relation."""
