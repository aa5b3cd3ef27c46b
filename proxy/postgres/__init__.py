"""PostgreSQL's side of the server: the listener, its messages and its catalog."""
