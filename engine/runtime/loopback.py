"""A private listener on 127.0.0.1, by which a child process such as dbt connects back to the server."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

from snowpond.engine.base.dialect import Dialect

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

OnConnect: TypeAlias = Callable[["Session"], None]
"""Is called with each new session before its first statement. Its statements see the context variables it sets."""


@dataclass(frozen=True)
class Address:
    host: str
    port: int


class LoopbackListener:
    """Get it as `engine.service(LoopbackListener)`. `open` is None unless the engine is behind a server.

    `open(protocol, password, on_connect)` starts a listener. Leaving its block closes it and all its connections.
    """

    def __init__(self, engine: Engine) -> None:
        self.open: Callable[[Dialect, str, OnConnect], AbstractContextManager[Address]] | None = None
