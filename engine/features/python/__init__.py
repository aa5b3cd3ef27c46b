"""Functions and procedures in Python. Their code runs only in workers (`routines/workers/`), one routine to a worker.

    SELECT shout(name) FROM people

`functions` binds the call to a callback, to which DuckDB hands an Arrow batch at a time. `calls` sends that to a
worker, with the routine's definition if the batch is the statement's first. There `worker/main.py` runs the body as a
new module, calls the handler for each row, and answers with an Arrow column.

    CALL load_orders()

`procedures` does the same with one row. The handler's session is Snowpark's own, over Snowflake's own connector, whose
HTTP requests `worker/snowpark.py` diverts to the worker's socket. The thread that waits in the CALL answers them on
the CALL's session, with the front end that `runtime/embedded.py` names.
"""
