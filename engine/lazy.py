"""`dataclass`, with its work put off until the class is first used.

The standard decorator compiles up to six methods for each class. For the hundreds here, of which a run needs few, that
took longer than all the rest of loading snowpond.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from threading import RLock
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]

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
    if options.get("slots"):  # that makes a new class, so it cannot wait
        return dataclasses.dataclass(target, **options)
    unfinished = _Unfinished(target, options)
    setattr(target, _FIELDS, unfinished)
    target.__new__ = unfinished.new
    return target


if TYPE_CHECKING:
    from dataclasses import dataclass
else:
    dataclass = _deferred
