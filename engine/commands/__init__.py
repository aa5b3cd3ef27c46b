"""The statements that all features build on: what objects share, DML, and those of a session."""
