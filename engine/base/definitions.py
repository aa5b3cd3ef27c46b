"""Statements, functions and relations are defined by the modules that hold them, as those are imported."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from threading import RLock

CORE = (
    "snowpond.engine.compiler",
    "snowpond.engine.commands",
    "snowpond.engine.features.ddl",
    "snowpond.engine.features.postgres",
)
"""What a server loads before it answers. The rest may wait for its first use: see `runtime/features.py`."""

_lock = RLock()


@cache
def load_definitions(*packages: str) -> None:
    """Import every module of the packages, except those of a subpackage that sets `LOADED_ON_FIRST_USE`."""
    with _lock:
        for package in packages:
            for module in _modules(package):
                import_module(module)


def _modules(package: str) -> Iterator[str]:
    for module in iter_modules(import_module(package).__path__, f"{package}."):
        if not module.ispkg:
            yield module.name
        elif not getattr(import_module(module.name), "LOADED_ON_FIRST_USE", False):
            yield from _modules(module.name)
