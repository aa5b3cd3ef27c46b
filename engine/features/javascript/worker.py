"""The program that holds QuickJS. It uses nothing of snowpond's, so that it starts quickly.

Messages are lines of JSON, in strict turns. Each job starts with a line for this program, and gets a new context
that can reach nothing but `ask`, by which a procedure sends a line of its own and waits for the answer.
"""

import json
import os
import sys
import time
from pathlib import Path
from threading import Thread

MEMORY_LIMIT = 256 * 1024 * 1024
_SCRIPTS = ("values.js", "snowflake.js", "jobs.js")


def serve(quickjs_folder: str) -> None:
    sys.path.append(quickjs_folder)
    import _quickjs

    scripts = "\n".join((Path(__file__).parent / "static" / name).read_text("utf-8") for name in _SCRIPTS)
    prelude = f"(() => {{ 'use strict'; const ask = globalThis.ask; delete globalThis.ask; {scripts}\nreturn run; }})()"
    Thread(target=_end_with_parent, args=[os.getppid()], daemon=True).start()
    while job := _receive():
        os.environ["TZ"] = json.loads(job)["zone"]
        time.tzset()
        context = _quickjs.Context()
        context.set_memory_limit(MEMORY_LIMIT)
        context.add_callable("ask", _ask)
        try:
            reply = context.eval(prelude)(job)
            while context.execute_pending_job():  # what an async function left to do
                pass
            _send(reply)
        except _quickjs.JSException:  # `run` catches all that it has the memory to report
            _send(json.dumps({"failure": {"message": "InternalError: out of memory"}}))
        del context


def _ask(question: str) -> str:
    _send(question)
    return _receive()


def _send(message: str) -> None:
    try:
        sys.stdout.buffer.write(message.encode() + b"\n")
        sys.stdout.buffer.flush()
    except BrokenPipeError:  # the server was killed, and its log needs no traceback
        os._exit(1)


def _receive() -> str:
    return sys.stdin.buffer.readline().decode()


def _end_with_parent(parent: int) -> None:
    """An endless loop must not outlive a server that was killed."""
    while os.getppid() == parent:
        time.sleep(1)
    os._exit(1)


if __name__ == "__main__":
    serve(sys.argv[1])
