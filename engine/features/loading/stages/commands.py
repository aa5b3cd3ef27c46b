"""PUT, GET, LIST and REMOVE."""

import os
import shutil
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from email.utils import format_datetime
from itertools import takewhile
from pathlib import Path
from typing import ClassVar

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.regex import matches_glob
from snowpond.engine.base.types import BIGINT
from snowpond.engine.features.loading import compression
from snowpond.engine.features.loading.stages.files import Scratch, add_files, list_files, remove_file
from snowpond.engine.features.loading.stages.locations import Location, Reference
from snowpond.engine.features.loading.stages.paths import FILE, file_errors, is_allowed, local_path, written_path
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import Result, ResultColumn, Row, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Description, Statement, refuse_if_read_only, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader

_SIZES = dict.fromkeys(("size", "source_size", "target_size"), BIGINT)


@dataclass(frozen=True)
class FileCommand(Statement):
    COLUMNS: ClassVar[Sequence[ResultColumn]]

    stage: Reference
    options: Options

    @abstractmethod
    def rows(self, session: Session, location: Location, options: Options) -> Iterable[Row]: ...

    def run(self, session: Session, binds: Binds) -> Result:
        if self.stage.kind is None:
            raise invalid(f"{self.options.subject} takes a stage such as @my_stage, and not a URL", Condition.SYNTAX)
        rows = self.rows(session, self.stage.locate(session), self.options.copy())
        return Result.table(self.COLUMNS, rows)

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(self.COLUMNS)


@dataclass(frozen=True)
class List(FileCommand):
    COLUMNS = result_columns("name, size, md5, last_modified", _SIZES)

    statement_kind = StatementKind(Verb.LIST)

    def rows(self, session: Session, location: Location, options: Options) -> Iterable[Row]:
        for file in list_files(location, _only_pattern(options)):
            session.check_cancelled()
            yield file.label, file.size, file.md5(), format_datetime(file.version.seen_on, usegmt=True)


@dataclass(frozen=True)
class Remove(FileCommand):
    COLUMNS = result_columns("name, result")

    statement_kind = StatementKind(Verb.REMOVE)

    def rows(self, session: Session, location: Location, options: Options) -> Iterable[Row]:
        refuse_if_read_only(session)
        for file in list_files(location, _only_pattern(options)):
            remove_file(file)
            yield file.label, "removed"


@dataclass(frozen=True)
class Put(FileCommand):
    COLUMNS = result_columns(
        "source, target, source_size, target_size, source_compression, target_compression, status, message", _SIZES
    )

    url: str

    statement_kind = StatementKind(Verb.PUT)

    def rows(self, session: Session, location: Location, options: Options) -> Iterable[Row]:
        refuse_if_read_only(session)
        _refuse_external(location, options)
        compresses, overwrites = options.boolean("AUTO_COMPRESS") is not False, options.boolean("OVERWRITE")
        declared = options.choice("SOURCE_COMPRESSION", "AUTO_DETECT", *compression.EXTENSIONS)
        options.integer("PARALLEL", 1, 99)
        options.finish()
        scratch, rows, uploads = Scratch(session.engine), [], {}
        for source, path in _matching(session, self.url):
            session.check_cancelled()
            with file_errors(source):
                before = compression.detect(path) if declared in (None, "AUTO_DETECT") else declared
                packs = compresses and before == compression.NONE
                target, size = source + ".gz" * packs, 0
                name = location.below(target).prefix
                if is_sent := (overwrites or not location.path_of(name).is_file()) and name not in uploads:
                    uploads[name] = scratch.new_path()
                    compression.pack(path, uploads[name], "GZIP" if packs else compression.NONE)
                    size = uploads[name].stat().st_size
                after, status = "GZIP" if packs else before, "UPLOADED" if is_sent else "SKIPPED"
                rows.append((source, target, path.stat().st_size, size, before, after, status, ""))
        add_files(location, list(uploads.items()))
        return rows


@dataclass(frozen=True)
class Get(FileCommand):
    COLUMNS = result_columns("file, size, status, message", _SIZES)

    url: str

    statement_kind = StatementKind(Verb.GET)

    def rows(self, session: Session, location: Location, options: Options) -> Iterable[Row]:
        _refuse_external(location, options)
        options.integer("PARALLEL", 1, 99)
        folder, files = local_path(session.engine, self.url), list_files(location, _only_pattern(options))
        names = [file.name.rpartition("/")[2] for file in files]
        if len(set(names)) < len(names):
            repeated = next(name for name in names if names.count(name) > 1)
            raise invalid(f"GET keeps no folders, and several of the files are named '{repeated}'", Condition.IO_ERROR)
        for file, name in zip(files, names, strict=True):
            session.check_cancelled()
            with file_errors(self.url):
                folder.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file.path, local_path(session.engine, f"{FILE}{folder / name}"))
            yield name, file.size, "DOWNLOADED", ""


def _only_pattern(options: Options) -> str | None:
    pattern = options.text("PATTERN")
    options.finish()
    return pattern


def _refuse_external(location: Location, options: Options) -> None:
    if location.url:
        raise invalid(f"{options.subject} is not supported with an external stage", Condition.WRONG_OBJECT_TYPE)


def _matching(session: Session, url: str) -> list[tuple[str, Path]]:
    """The name and real path of each file that a URL with `*` and `?` stands for."""
    engine, written = session.engine, Path(written_path(url))
    fixed = list(takewhile(_has_no_wildcard, written.parts))
    found = [Path(*fixed)]
    local_path(engine, url if len(fixed) == len(written.parts) else f"{FILE}{found[0]}")
    for part in written.parts[len(fixed) :]:
        session.check_cancelled()
        # No folder outside the allowed ones is searched, so that no error can tell what is in it.
        with file_errors(url):
            found = [path for folder in found if is_allowed(engine, folder) for path in _children(folder, part)]
    with file_errors(url):
        files = [(path.name, local_path(engine, f"{FILE}{path}")) for path in found if path.is_file()]
    if not files:
        raise invalid(f"File doesn't exist: '{written}'", Condition.UNDEFINED_FILE)
    return files


def _has_no_wildcard(part: str) -> bool:
    return "*" not in part and "?" not in part


def _children(folder: Path, part: str) -> list[Path]:
    """As in a shell, a wildcard does not stand for a leading dot."""
    if _has_no_wildcard(part):
        return [folder / part]
    paths = sorted(folder.iterdir()) if folder.is_dir() and os.access(folder, os.R_OK) else []
    return [path for path in paths if matches_glob(part, path.name) and (part[0] == "." or path.name[0] != ".")]


@statement("LIST", "LS")
def parse_list(reader: Reader) -> Statement:
    return List(Reference.parse(reader.string()), Options.read(reader, "LIST"))


@statement("REMOVE", "RM")
def parse_remove(reader: Reader) -> Statement:
    return Remove(Reference.parse(reader.string()), Options.read(reader, "REMOVE"))


@statement("PUT")
def parse_put(reader: Reader) -> Statement:
    url = reader.string()
    return Put(Reference.parse(reader.string()), Options.read(reader, "PUT"), url)


@statement("GET")
def parse_get(reader: Reader) -> Statement:
    stage, url = Reference.parse(reader.string()), reader.string()
    return Get(stage, Options.read(reader, "GET"), url)
