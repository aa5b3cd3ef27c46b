"""What an engine is started with."""

from collections.abc import Mapping
from dataclasses import field
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from snowpond.engine.data import dataclass


class Style(StrEnum):
    """Whose habits a session follows where PostgreSQL's tools and Snowflake's scripts differ."""

    POSTGRES = "postgres"
    SNOWFLAKE = "snowflake"


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path | None = None
    clock: datetime | None = None
    strict: bool = False
    allowed_paths: tuple[Path, ...] = ()
    mapped_urls: Mapping[str, Path] = field(default_factory=dict)
    memory_limit: str | None = None
