"""Finds a routine's handler, in its body or in its imports. Each statement gets new modules, as on Snowflake."""

import importlib
import inspect
import linecache
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from textwrap import dedent
from types import CodeType, ModuleType
from typing import Any

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.features.python.messages import Definition, Shape

MODULE = "_udf_code"
_FILE = f"{MODULE}.py"
_ARCHIVES = (".zip", ".whl")
_AGGREGATE_MEMBERS = ("aggregate_state", "accumulate", "merge", "finish")


def place_imports(imports: Mapping[str, str], folder: Path) -> None:
    """Make `folder` hold just these files, and forget the modules that came from what it held."""
    start = f"{folder}/"
    sys._xoptions["snowflake_import_directory"] = start
    stale = list(folder.iterdir())
    if not (stale or imports):
        return
    for name, module in list(sys.modules.items()):
        if (spec := inspect.getattr_static(module, "__spec__", None)) and (spec.origin or "").startswith(start):
            del sys.modules[name]
    for link in stale:
        link.unlink()
    for name, path in imports.items():
        (folder / name).symlink_to(path)
    archives = [start + name for name in imports if name.endswith(_ARCHIVES)]
    sys.path[:] = [start, *archives, *(entry for entry in sys.path if not entry.startswith(start))]
    importlib.invalidate_caches()
    linecache.checkcache()


def load_handler(definition: Definition) -> Any:
    module_name, _, name = definition.handler.rpartition(".")
    module = _run_body(definition.body)
    if module_name:
        module = importlib.import_module(module_name)
    if not callable(handler := getattr(module, name, None)):
        raise _bad_handler(f"Could not find the handler {definition.handler} in the routine's code")
    return handler


def check_handler(handler: Any, definition: Definition) -> None:
    """Refuse one that could not be called with the routine's arguments."""
    count, name = len(definition.argument_types), definition.handler
    match definition.shape:
        case Shape.SCALAR:
            _check_arguments(handler, name, 1 if is_vectorized(handler) else count)
        case Shape.PROCEDURE:
            _check_arguments(handler, name, 1 + count)
        case Shape.AGGREGATE:
            if missing := [member for member in _AGGREGATE_MEMBERS if not hasattr(handler, member)]:
                raise _bad_handler(f"The handler {name} must be a class that has {', '.join(missing)}")
        case Shape.TABLE:
            takes_partition = is_vectorized(getattr(handler, "end_partition", None))
            if hasattr(handler, "process") == takes_partition:
                raise _bad_handler(f"The handler {name} must have either process or a vectorized end_partition")
            if not takes_partition and inspect.isfunction(inspect.getattr_static(handler, "process")):
                _check_arguments(
                    handler.process, f"{name}.process", 1 + (1 if is_vectorized(handler.process) else count)
                )


def is_vectorized(function: object) -> bool:
    return getattr(function, "_sf_vectorized_input", None) is not None


def _run_body(body: str) -> ModuleType:
    module = sys.modules[MODULE] = ModuleType(MODULE)
    module.__file__ = _FILE
    exec(_compiled(body), vars(module))
    return module


@lru_cache(maxsize=1)
def _compiled(body: str) -> CodeType:
    source = dedent(body)
    linecache.cache[_FILE] = len(source), None, source.splitlines(keepends=True), _FILE  # for tracebacks
    return compile(source, _FILE, "exec")


def _check_arguments(function: Any, name: str, count: int) -> None:
    if not inspect.isfunction(function):
        return
    signature = inspect.signature(function, follow_wrapped=False)
    try:
        signature.bind(*[None] * count)
    except TypeError:
        raise _bad_handler(f"The handler {name}{signature} cannot be called with {count} argument(s)") from None


def _bad_handler(message: str) -> SqlError:
    return invalid(message, Condition.PYTHON_EXCEPTION)
