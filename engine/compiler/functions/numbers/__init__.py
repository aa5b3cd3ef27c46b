"""Numbers: arithmetic, rounding and mathematics."""
