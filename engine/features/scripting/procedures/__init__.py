"""CALL, and what a procedure may do to its session, whatever its language."""
