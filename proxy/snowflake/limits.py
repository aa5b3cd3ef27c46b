"""What clients may ask of the server. `docs/limits.md` states the same figures. All times are real time."""

from msgspec import Struct

_HOUR = 3600


class Limits(Struct, frozen=True, kw_only=True):
    connections: int = 1000
    stall_seconds: float = 120
    """How long a connection may be silent, between requests or within one."""
    sign_in_bytes: int = 64 * 2**10
    body_bytes: int = 128 * 2**20
    """Before gunzip and after it."""
    staged_binds_bytes: int = 512 * 2**20
    file_bytes: int = 5 * 2**30

    sessions: int = 300
    token_seconds: float = _HOUR
    idle_session_seconds: float = 4 * _HOUR
    """As on Snowflake."""
    running_queries: int = 100
    """Of one session."""
    wait_seconds: float = 20
    """After this long, the answer to a query is that it is still running, and the client polls."""
    sql_api_wait_seconds: float = 45
    detached_seconds: float = 300
    """With ABORT_DETACHED_QUERY, how long a query goes on without a word from its client."""
    queries: int = 20_000
    """The latest requests, which are remembered for polls and retries."""

    address_seconds: float = 6 * _HOUR
    """How long a result is kept, and how long the address of a chunk or a file works."""
    transfers: int = 10_000
    """The latest PUT and GET statements, whose addresses work."""
    inline_bytes: int = 256 * 2**10
    """Rows beyond this are sent as chunks."""
    result_bytes: int = 4 * 2**30
    all_results_bytes: int = 8 * 2**30
    """On disk. Beyond this, the oldest results go."""
    all_inline_bytes: int = 64 * 2**20
    """In memory, likewise."""
