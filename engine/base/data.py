"""The two kinds of class for plain data, and one `replace` for both.

- `dataclass` is the standard one, with its work put off until the class is first used. That work is compiling up to six
  methods, and of the hundreds of classes here a run needs few.
- msgspec's `Struct` is for what every statement makes, or the catalog and histories keep by the thousand. It is
  built in C, and small. Its `field` is msgspec's too, and its class does not hold the defaults.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any

from msgspec import Struct, structs

__all__ = ["Struct", "dataclass", "replace"]

_FIELDS = "__dataclass_fields__"
_lock = RLock()


class _Unfinished:
    """Guards the two ways into a dataclass: making an instance, and asking for its fields, as a subclass does."""

    def __init__(self, target: Any, options: dict[str, bool]) -> None:
        self._target, self._options, self._finished = target, options, False
        self._allocate: Callable[[type], object] = target.__new__

    def __get__(self, instance: object, owner: type) -> object:
        self._finish()
        return vars(self._target)[_FIELDS]

    def new(self, owner: type, /, *arguments: object, **keywords: object) -> object:
        if not self._finished:
            self._finish()
        return self._allocate(owner)

    def _finish(self) -> None:
        with _lock:
            if not self._finished:
                dataclasses.dataclass(self._target, **self._options)
                self._finished = True


def _deferred(target: Any = None, /, **options: bool) -> Any:
    if target is None:
        return partial(_deferred, **options)
    unfinished = _Unfinished(target, options)
    setattr(target, _FIELDS, unfinished)
    target.__new__ = unfinished.new
    return target


def _replace(original: Any, /, **changes: object) -> Any:
    return (structs.replace if isinstance(original, Struct) else dataclasses.replace)(original, **changes)


if TYPE_CHECKING:  # mypy checks the fields only under the standard names
    from dataclasses import dataclass, replace
else:
    dataclass, replace = _deferred, _replace
