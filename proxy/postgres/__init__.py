"""PostgreSQL's wire protocol, version 3.0. One query goes this way:

    server.py       accepts the socket, and gives it a thread
    signing_in.py   TLS, the start-up message and the password
    handler.py      reads each message (`protocol/`), and keeps prepared statements and portals on the `Client`
    runner.py       has the session run the statement, then sends its rows (`encoding/`) and its command tag

What PostgreSQL's clients may say in SQL is not here, but in the engine's `features/postgres/`.
"""
