"""What an engine is started with."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field


class Settings(Struct, frozen=True, kw_only=True):
    data: Path | None = None
    clock: datetime | None = None
    strict: bool = False
    allowed_paths: tuple[Path, ...] = ()
    mapped_urls: Mapping[str, Path] = field(default_factory=dict)
    memory_limit: str | None = None
    allow_python: bool = True
    is_drill: bool = False
    """Its scripts run many times, so they may not change the files of a `file://` stage."""
