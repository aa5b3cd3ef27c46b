"""Small durable records: the catalog, stream offsets, run history.

They are read from memory. A change is an `Edit`, which takes effect only when a commit carries it, so that records and
rows change together. On disk the edits are an append-only log of JSON documents, compacted now and then.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct

T = TypeVar("T")
Key = int | str


class Edit(Struct, frozen=True):
    collection: str
    key: Key
    record: Any
    """None removes it."""
    publish: Callable[[], None]

    def document(self) -> list[str | None]:
        body = None if self.record is None else msgspec.json.encode(self.record).decode()
        return [self.collection, msgspec.json.encode(self.key).decode(), body]


class Journal(Generic[T]):
    """Frozen records by key, oldest first. A field added later needs a default, so that old stores open."""

    def __init__(self, collection: str, records: Iterable[tuple[Key, T]]) -> None:
        self._collection = collection
        self._records = dict(records)

    def get(self, key: Key) -> T | None:
        return self._records.get(key)

    def values(self) -> list[T]:
        return list(self._records.values())

    def items(self) -> list[tuple[Key, T]]:
        return list(self._records.copy().items())

    def put(self, key: Key, record: T) -> Edit:
        return Edit(self._collection, key, record, partial(self._records.__setitem__, key, record))

    def remove(self, key: Key) -> Edit:
        return Edit(self._collection, key, None, partial(self._forget, key))

    def _forget(self, key: Key) -> None:
        self._records.pop(key, None)
