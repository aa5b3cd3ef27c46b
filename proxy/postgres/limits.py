"""What one client may ask of the server. `docs/limits.md` states the same figures."""

from msgspec import Struct


class Limits(Struct, frozen=True, kw_only=True):
    connections: int = 300
    sign_in_seconds: float = 30
    sign_in_message_bytes: int = 10_000
    message_bytes: int = 256 * 2**20
    stall_seconds: float = 60
    """How long a client may keep the server waiting in the middle of a message or a result."""
    idle_transaction_seconds: float = 4 * 3600
    """As on Snowflake. It also bounds a pause in the data of a COPY."""
    statements: int = 10_000
    """Prepared statements of one connection."""
    portals: int = 100
    """Open portals and cursors of one connection."""
