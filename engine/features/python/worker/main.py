"""A worker's loop. The fork server imports this module, so its libraries are loaded before any worker starts."""

import faulthandler
import io
import logging
import os
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from multiprocessing.connection import Connection
from pathlib import Path
from traceback import StackSummary, TracebackException
from types import ModuleType
from typing import Any

import numpy
import pyarrow
from msgspec import msgpack

from snowpond.engine.base.errors import Condition, SqlError
from snowpond.engine.features.python.messages import MEMORY_LIMIT, Definition, Done, Failed, Run, Shape
from snowpond.engine.features.python.worker import columns, functions, snowflake_module, telemetry
from snowpond.engine.features.python.worker.confinement import Confinement
from snowpond.engine.features.python.worker.handlers import check_handler, load_handler, place_imports
from snowpond.engine.features.python.worker.server import SERVER, LogForwarder, PrintedLines, encodable, use_log_level
from snowpond.engine.features.routines.workers.time_zones import use_time_zone

RunProcedure = Callable[[Definition, Run], bytes]
_NOT_SHOWN = (f"{Path(__file__).parent}/", f"{sysconfig.get_path('purelib')}/snowflake/")

pyarrow.array([])  # on this first use it imports pandas, if that is installed


def serve(connection: Connection, run_procedure: RunProcedure | None = None) -> None:
    SERVER.connection = connection
    worker = _Worker(Path.cwd(), run_procedure)
    while True:
        request = msgpack.decode(connection.recv_bytes(), type=Run)
        try:
            reply: Done | Failed = Done(worker.run(request), left_threads=threading.active_count() > 1)
        except BaseException as error:  # such as SystemExit
            reply = _failure(error)
        worker.output.flush()
        SERVER.tell(reply)


class _Worker:
    def __init__(self, folder: Path, run_procedure: RunProcedure | None) -> None:
        self._run_procedure = run_procedure
        self._definition: Definition
        self._handler: Any = None
        self._arrow_types: tuple[columns.ArrowType, columns.ArrowType]
        self._imports, temporary = folder / "imports", folder / "tmp"
        self._imports.mkdir()
        temporary.mkdir()
        os.chdir(temporary)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(temporary)
        faulthandler.enable()
        numpy.random.seed()  # or every fork would draw the same numbers
        sys._xoptions["snowflake_partner_attribution"] = []  # dbt's models add their name
        sys.stdout = sys.stderr = self.output = io.TextIOWrapper(
            io.BufferedWriter(PrintedLines()), errors="backslashreplace", line_buffering=True
        )
        logging.root.addHandler(LogForwarder())
        _provide_snowflake_modules()
        self._confinement = Confinement(temporary)

    def run(self, request: Run) -> bytes:
        if request.definition:
            self._begin_statement(request.definition)
        definition = self._definition
        if definition.shape is Shape.PROCEDURE:
            assert self._run_procedure
            return self._run_procedure(definition, request)
        if request.definition:
            self._handler = load_handler(definition)
            check_handler(self._handler, definition)
            self._arrow_types = columns.function_types(
                definition.shape, definition.argument_types, definition.column_types
            )
        return b"" if request.inputs is None else self._run_function(request.inputs, request.is_lateral)

    def _begin_statement(self, definition: Definition) -> None:
        self._definition = definition
        use_time_zone(definition.time_zone)
        use_log_level(definition.log_level)
        with self._confinement.lifted():
            place_imports(definition.imports, self._imports)

    def _run_function(self, encoded: bytes, is_lateral: bool) -> bytes:
        handler, definition = self._handler, self._definition
        takes, returns = self._arrow_types
        inputs = columns.decode(encoded, takes)
        if definition.shape is Shape.TABLE:
            return columns.encode(functions.run_table(handler, definition, inputs, is_lateral=is_lateral), returns)
        run = functions.run_aggregate if definition.shape is Shape.AGGREGATE else functions.run_scalar
        return columns.encode(run(handler, definition, inputs), returns)


def _provide_snowflake_modules() -> None:
    """Those that exist only inside Snowflake. Without Snowpark there may be no package `snowflake` to hold one."""
    package = (
        import_module("snowflake") if "snowflake" in sys.modules or find_spec("snowflake") else ModuleType("snowflake")
    )
    vars(package)["telemetry"] = telemetry
    sys.modules.update({"_snowflake": snowflake_module, "snowflake": package, "snowflake.telemetry": telemetry})


def _failure(error: BaseException) -> Failed:
    if isinstance(error, SqlError):
        return Failed(error.message, error.condition.name)
    if isinstance(error, MemoryError):
        return Failed(f"Python ran out of memory: the limit is {MEMORY_LIMIT >> 30} GB", Condition.OUT_OF_MEMORY.name)
    trace = TracebackException.from_exception(error)
    _trim(trace)
    return Failed(encodable("".join(["Python Interpreter Error:\n", *trace.format()])), Condition.PYTHON_EXCEPTION.name)


def _trim(trace: TracebackException) -> None:
    """Leave out the worker's own frames, and Snowpark's, of which a failed query has dozens."""
    trace.stack = StackSummary.from_list([frame for frame in trace.stack if not frame.filename.startswith(_NOT_SHOWN)])
    for earlier in filter(None, (trace.__cause__, trace.__context__)):
        _trim(earlier)
