"""A class that is finished on first use must behave as the standard decorator's does, whichever use comes first."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import msgspec
import pytest

from snowpond.engine.base.data import Struct, dataclass
from snowpond.engine.base.definitions import load_definitions


@pytest.fixture
def child():
    @dataclass(frozen=True)
    class Parent:
        name: str
        tags: tuple[str, ...] = dataclasses.field(default_factory=tuple)

    @dataclass(frozen=True, kw_only=True)
    class Child(Parent):
        size: int = 1

    return Child


def test_instances(child):
    made = child("a", size=2)
    assert {made, child("a", (), size=2)} == {dataclasses.replace(child("a"), size=2)}
    assert repr(made).endswith("Child(name='a', tags=(), size=2)")
    with pytest.raises(dataclasses.FrozenInstanceError):
        made.size = 3


def test_decoding_before_any_instance(child):
    assert msgspec.json.decode('{"name": "a"}', type=child) == child("a")


def test_standard_subclass(child):
    grandchild = dataclasses.make_dataclass("Grandchild", [("age", int, 0)], bases=(child,), frozen=True)
    assert [field.name for field in dataclasses.fields(grandchild)] == ["name", "tags", "size", "age"]


def test_first_use_by_many_threads(child):
    barrier = Barrier(8)

    def make(size):
        barrier.wait()
        return child("a", size=size).size

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(make, range(8))) == list(range(8))


def test_no_struct_takes_the_field_of_dataclasses_for_a_default():
    for part in ("scheduler", "proxy", "engine"):
        load_definitions(f"snowpond.{part}")
    pending, mistaken = Struct.__subclasses__(), []
    while pending:
        kind = pending.pop()
        pending += kind.__subclasses__()
        mistaken += [kind for default in kind.__struct_defaults__ if isinstance(default, dataclasses.Field)]
    assert mistaken == []
