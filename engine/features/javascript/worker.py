"""The worker that holds QuickJS.

Messages are JSON, in strict turns. Each job gets a new context that can reach nothing but `ask`, by which a procedure
sends a message of its own and waits for the answer.
"""

import json
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from types import ModuleType

from snowpond.engine.features.routines.workers.time_zones import use_time_zone

MEMORY_LIMIT = 256 * 1024 * 1024
_SCRIPTS = ("values.js", "snowflake.js", "jobs.js")


def load() -> Callable[[Connection], None]:
    import _quickjs

    return partial(_serve, _quickjs)


def _serve(quickjs: ModuleType, server: Connection) -> None:
    def ask(question: str) -> str:
        server.send_bytes(question.encode())
        return server.recv_bytes().decode()

    scripts = "\n".join((Path(__file__).parent / "static" / name).read_text("utf-8") for name in _SCRIPTS)
    prelude = f"(() => {{ 'use strict'; const ask = globalThis.ask; delete globalThis.ask; {scripts}\nreturn run; }})()"
    while job := server.recv_bytes().decode():
        use_time_zone(json.loads(job)["zone"])
        context = quickjs.Context()
        context.set_memory_limit(MEMORY_LIMIT)
        context.add_callable("ask", ask)
        try:
            reply = context.eval(prelude)(job)
            while context.execute_pending_job():  # what an async function left to do
                pass
        except quickjs.JSException:  # `run` catches all that it has the memory to report
            reply = json.dumps({"failure": {"message": "InternalError: out of memory"}})
        server.send_bytes(reply.encode())
        del context
