"""Snowflake's protocol without a port, for Snowpark in a procedure. The app sets it, as it knows the front ends."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from snowpond.engine.runtime.engine import Engine
    from snowpond.engine.runtime.session import Session

ServeRequest: TypeAlias = Callable[[str, str, Mapping[str, str], bytes], tuple[int, bytes]]
"""From the method, URL, headers and body of an HTTP request to the status and body of its response."""
AroundStatement: TypeAlias = Callable[[], AbstractContextManager[None]]


class EmbeddedFrontEnd:
    """Get it as `engine.service(EmbeddedFrontEnd)`. `join` is None unless the engine is behind a server.

    What `join` returns runs each statement on that session, in the calling thread, and within the given context.
    """

    def __init__(self, engine: Engine) -> None:
        self.join: Callable[[Session, AroundStatement], ServeRequest] | None = None
