"""How a child process of the server, such as dbt, connects back to it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from snowpond.engine.engine import Engine


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    password: str | None = field(repr=False)


class Doorway:
    """A service: `engine.service(Doorway).address` is None unless a server is listening."""

    def __init__(self, engine: Engine) -> None:
        self.address: Address | None = None
