"""What runs in a Python worker. The server itself uses only `columns`, and that once it has a routine to run."""

LOADED_ON_FIRST_USE = True
