"""The options of COPY INTO a table."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.model.objects import ParameterValue
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.options import Options

ABORT = "ABORT_STATEMENT"
STAGE_COPY_OPTIONS: Mapping[str, ParameterValue | None] = {
    "ON_ERROR": ABORT,
    "SIZE_LIMIT": None,
    "PURGE": False,
    "RETURN_FAILED_ONLY": False,
    "ENFORCE_LENGTH": True,
    "TRUNCATECOLUMNS": False,
    "FORCE": False,
    "MATCH_BY_COLUMN_NAME": "NONE",
}
"""Those that a stage can hold for the COPYs that read it, with their defaults."""
_MOST_FILES = 1000


@dataclass(frozen=True)
class OnError:
    """How many bad rows a file may have."""

    aborts: bool = False
    count: int | None = None
    """The file is skipped once this many are bad."""
    percent: int | None = None
    """The file is skipped if more than this share is bad."""

    @classmethod
    def take(cls, options: Options, default: str) -> OnError:
        text = (options.text("ON_ERROR") or default).upper()
        if skip := re.fullmatch(r"SKIP_FILE(?:_([0-9]{1,18})(%?))?", text):
            limit = int(skip[1] or 1)
            return cls(percent=limit) if skip[2] else cls(count=max(limit, 1))
        if text not in (ABORT, "CONTINUE"):
            raise options.bad("ON_ERROR", text, f"CONTINUE, SKIP_FILE, SKIP_FILE_<num>, 'SKIP_FILE_<num>%' or {ABORT}")
        return cls(aborts=True, count=1) if text == ABORT else cls()

    def limit(self, parsed: int) -> int:
        """The number of bad rows at which a file of `parsed` rows loads nothing."""
        if self.percent is not None:
            return parsed * self.percent // 100 + 1
        return self.count or max(parsed, 1)


@dataclass(frozen=True, kw_only=True)
class CopyOptions:
    files: tuple[str, ...] | None = None
    pattern: str | None = None
    on_error: OnError = field(default_factory=OnError)
    size_limit: int | None = None
    purge: bool = False
    return_failed_only: bool = False
    truncates: bool = False
    force: bool = False
    load_uncertain_files: bool = False
    match_by_column_name: str | None = None
    include_metadata: Mapping[str, str] = field(default_factory=dict)
    """The METADATA$ column that each table column takes."""
    validation_mode: str | None = None

    @classmethod
    def take(cls, options: Options, on_error: str = ABORT) -> CopyOptions:
        matching = options.choice("MATCH_BY_COLUMN_NAME", "CASE_SENSITIVE", "CASE_INSENSITIVE", "NONE")
        truncates, enforces = options.boolean("TRUNCATECOLUMNS"), options.boolean("ENFORCE_LENGTH")
        taken = cls(
            files=options.strings("FILES"),
            pattern=options.text("PATTERN"),
            on_error=OnError.take(options, on_error),
            size_limit=options.integer("SIZE_LIMIT"),
            purge=bool(options.boolean("PURGE")),
            return_failed_only=bool(options.boolean("RETURN_FAILED_ONLY")),
            truncates=bool(truncates) or enforces is False,
            force=bool(options.boolean("FORCE")),
            load_uncertain_files=bool(options.boolean("LOAD_UNCERTAIN_FILES")),
            match_by_column_name=None if matching == "NONE" else matching,
            include_metadata=_take_metadata(options),
            validation_mode=_take_validation_mode(options),
        )
        options.finish()
        if len(taken.files or ()) > _MOST_FILES:
            raise invalid(f"FILES takes at most {_MOST_FILES} names", Condition.LIMIT_EXCEEDED)
        if taken.include_metadata and not taken.match_by_column_name:
            raise invalid("INCLUDE_METADATA can only be used with MATCH_BY_COLUMN_NAME")
        if taken.match_by_column_name and taken.validation_mode:
            raise invalid("MATCH_BY_COLUMN_NAME cannot be used with VALIDATION_MODE")
        return taken

    @property
    def rows_to_validate(self) -> int | None:
        """The n of RETURN_n_ROWS."""
        digits = (self.validation_mode or "").removeprefix("RETURN_").removesuffix("_ROWS")
        return int(digits) if digits.isdecimal() else None


def stage_copy_options(options: Options) -> dict[str, ParameterValue]:
    """The COPY_OPTIONS of a stage, checked, as the catalog keeps them."""
    kept = {key: options.take(key) for key in STAGE_COPY_OPTIONS if key in options}
    options.finish()
    CopyOptions.take(Options(options.subject, {key: value for key, value in kept.items() if value is not None}))
    return {key: value if isinstance(value, int) else str(value) for key, value in kept.items()}


def _take_metadata(options: Options) -> dict[str, str]:
    value = options.take("INCLUDE_METADATA")
    if value is None:
        return {}
    if not isinstance(value, Options) or not all(isinstance(source, Name) for source in value.values.values()):
        raise options.bad("INCLUDE_METADATA", value, "(column = METADATA$field, ...)")
    return {column: str(source) for column, source in value.values.items()}


def _take_validation_mode(options: Options) -> str | None:
    mode = options.text("VALIDATION_MODE")
    if mode is not None and not re.fullmatch(r"RETURN_([0-9]{1,18}_ROWS|ERRORS|ALL_ERRORS)", mode.upper()):
        raise options.bad("VALIDATION_MODE", mode, "RETURN_<n>_ROWS, RETURN_ERRORS or RETURN_ALL_ERRORS")
    return mode and mode.upper()
