"""The processes in which JavaScript and Python run, so that a cancel can kill them and a crash spares the server.

    server ── fork server ─┬─ worker      The fork server imports a language's libraries once, which for Snowpark
      │                    └─ worker      takes seconds. Each worker is then a fork of it, which takes milliseconds.
      └── one socket to each worker

`pool` is the server's side. `fork_server` is the program at the other end.
"""
