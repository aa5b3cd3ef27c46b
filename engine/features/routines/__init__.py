"""What functions and procedures share, and functions written in SQL."""
