"""PostgreSQL's messages as bytes: `frontend` reads them, `backend` writes them, and only `channel` does I/O."""
