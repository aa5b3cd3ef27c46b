"""The two kinds of class for plain data."""

import dataclasses

from msgspec import Struct

from snowpond.engine.base.definitions import load_definitions


def test_no_struct_takes_the_field_of_dataclasses_for_a_default():
    for part in ("scheduler", "proxy", "engine"):
        load_definitions(f"snowpond.{part}")
    pending, mistaken = Struct.__subclasses__(), []
    while pending:
        kind = pending.pop()
        pending += kind.__subclasses__()
        mistaken += [kind for default in kind.__struct_defaults__ if isinstance(default, dataclasses.Field)]
    assert mistaken == []
