"""Running statements: the engine, its sessions, their transactions, and the way from a text to its parser."""
