"""How a child process of the server, such as dbt, connects back to it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

Welcome: TypeAlias = Callable[["Session"], None]
"""Sees each new session before its first statement, on the thread that will serve it."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    password: str = field(repr=False)


class Doorway:
    """A service. `open` is None unless the engine is behind a server.

    It gives an address with a password of its own. Leaving its block ends all that came in that way.
    """

    def __init__(self, engine: Engine) -> None:
        self.open: Callable[[Welcome], AbstractContextManager[Address]] | None = None
