"""Plain data comes in two kinds of class, and `replace` copies either, as `copy.replace` does from Python 3.13 on.

A dataclass is the usual choice. msgspec's `Struct` is for what every statement makes, and what the catalog and the
histories keep by the thousand: it is built in C, and small. It has a `field` of its own, and its class does not hold
the defaults.
"""

import dataclasses
from typing import TYPE_CHECKING

from msgspec import Struct, structs

__all__ = ["replace"]

if TYPE_CHECKING:  # mypy checks the fields' names and types only for this one, which it takes to accept a Struct
    from dataclasses import replace
else:

    def replace(original, /, **changes):
        return (structs.replace if isinstance(original, Struct) else dataclasses.replace)(original, **changes)
