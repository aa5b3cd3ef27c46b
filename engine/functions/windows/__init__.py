"""Functions that need OVER."""
