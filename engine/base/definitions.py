"""Statements, functions and relations are defined by the modules that hold them, as those are imported."""

import os
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from threading import RLock

_lock = RLock()


@cache
def load_definitions(package: str) -> None:
    """Import every module of a package, except those of a subpackage that sets `LOADED_ON_FIRST_USE`."""
    with _lock:
        for module in _modules(package):
            import_module(module)


def _modules(package: str) -> Iterator[str]:
    """As `pkgutil.walk_packages` lists them, without the work that it does for each file."""
    [folder] = import_module(package).__path__
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        name, _, suffix = entry.name.partition(".")
        if suffix == "py" and name != "__init__":
            yield f"{package}.{name}"
        elif (
            not suffix
            and os.path.exists(f"{entry.path}/__init__.py")  # noqa: PTH110
            and not getattr(import_module(f"{package}.{name}"), "LOADED_ON_FIRST_USE", False)
        ):
            yield from _modules(f"{package}.{name}")
