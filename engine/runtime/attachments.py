"""State that a feature keeps with a session, which the session knows nothing of."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, cast

T = TypeVar("T")


class Attachments:
    """At most one value of each class."""

    def __init__(self) -> None:
        self._values: dict[object, object] = {}

    def get(self, kind: Callable[..., T]) -> T | None:
        """`kind` is a class. To mypy, an abstract one is no `type[T]`."""
        return cast("T | None", self._values.get(kind))

    def put(self, value: T, kind: Callable[..., T] | None = None) -> T:
        """`kind` is the class to find it by, if that is a base of its own."""
        self._values[kind or type(value)] = value
        return value

    @contextmanager
    def overriding(self, value: object) -> Iterator[None]:
        before = self._values.get(type(value))
        self.put(value)
        try:
            yield
        finally:
            self._values[type(value)] = before
