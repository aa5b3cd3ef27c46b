"""Snowflake's own protocol, which is JSON over HTTP. One query, from the socket and back:

1. `server` checks the Host and Origin headers, and makes a `messages.Request`.
2. `gateway` finds the session of its token in `sign_in`.
3. `client_session` submits the query unless its `requestId` is a retry's, and waits a while for its end.
4. In a worker thread, `execution` decodes the `bindings` and runs it. `results` encodes the rows by column, as Arrow or
   JSON. A few stay in memory, and the rest go to a file.
5. `answers` writes the JSON, with an address for each chunk in that file. The client fetches those without its token.

From step 3 on, nothing knows of sockets or passwords, so a `ClientSession` can also be served without a port.
PUT and GET answer with addresses too: see `transfers`. `sql_api` is the documented REST API, over the same parts.
"""
