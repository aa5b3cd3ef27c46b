"""`@stage/path` and URLs, and the files that they stand for.

A path is the start of a name, as in a cloud's object store. It is compared with the names of the files in a folder,
and each file's real path is checked, so no path can lead out of the folder.
"""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, singledispatch
from hashlib import md5
from pathlib import Path
from urllib.parse import unquote

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.regex import compile_regex
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.loading.stages import paths
from snowpond.engine.features.loading.stages.integrations import check_location
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.objects import CatalogObject, Integration, Table, User
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.runtime import bootstrap, lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.rights import Rights
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit
from snowpond.engine.syntax.names import Ident, Name

_SPECIAL_PARTS = {"": "%", ".": "%2E", "..": "%2E%2E"}
"""What an internal stage calls the parts of a name that a file system cannot take as they are."""


@dataclass(frozen=True)
class Location:
    engine: Engine
    owner: CatalogObject | None
    """The stage, table or user. None for a bare URL."""
    folder: Path
    prefix: str
    """What the names of its files start with. A name is relative to the folder."""
    url: str | None = None
    """That of the folder, ending in a slash, if the location is external."""

    @property
    def stage(self) -> Stage | None:
        return self.owner if isinstance(self.owner, Stage) else None

    @property
    def identity(self) -> str:
        """Tells its folder from all others, even after the store has been moved."""
        return md5(self.url.encode(), usedforsecurity=False).hexdigest() if self.url else self.folder.name

    def label(self, name: str) -> str:
        """A file's name in LIST, in the result of COPY and in messages."""
        return f"{self.url}{name}" if self.url else f"{self.stage.name.lower()}/{name}" if self.stage else name

    def key(self, name: str) -> str:
        """A file's METADATA$FILENAME, which in a cloud starts at the bucket."""
        if not self.url or self.url.startswith(paths.FILE):
            return name
        return (self.url + name).split("/", 4 if self.url.startswith("azure") else 3)[-1]

    def matcher(self, pattern: str | None) -> Callable[[str], bool]:
        """PATTERN must match the whole of a name, as it is in the stage or in the bucket."""
        if pattern is None:
            return lambda name: True
        matches = compile_regex(pattern).fullmatch
        return lambda name: any(map(matches, (name, f"/{name}", self.key(name))))

    def below(self, path: str) -> Location:
        """The location one step further in: the prefix is taken for a folder."""
        return replace(self, prefix="/".join(filter(None, (self.prefix.rstrip("/"), path.lstrip("/")))))

    def walk(self) -> Iterator[tuple[str, Path]]:
        """The name and real path of each file. A link that leads out of the folder is no file of the stage."""
        for parent, folders, files in os.walk(self.folder):
            here = Path(parent)
            start = "".join(f"{self._name_of(part)}/" for part in here.relative_to(self.folder).parts)
            folders[:] = [part for part in folders if self._may_hold(f"{start}{self._name_of(part)}/", here / part)]
            for file in files:
                name = start + self._name_of(file)
                if path := self._real_file(name, here / file):
                    yield name, path

    def find(self, names: Iterable[str]) -> Iterator[tuple[str, Path]]:
        """What `walk` would give for these names, without reading any folder."""
        for name in names:
            parts = self._parts_of(name)
            if "\0" not in name and _SPECIAL_PARTS.keys().isdisjoint(parts):
                entry = self.folder.joinpath(*parts)
                if os.path.realpath(entry.parent) == str(entry.parent) and (path := self._real_file(name, entry)):
                    yield name, path

    def path_of(self, name: str) -> Path:
        """Where a file of this name is, or would be."""
        if "\0" in name:
            raise invalid("A file's name cannot hold a null character", Condition.INVALID_ARGUMENT)
        parts = self._parts_of(name)
        path = Path(os.path.realpath(self.folder.joinpath(*parts)))
        if ".." in parts or not paths.is_within(self.engine, path, self.folder):
            raise invalid(f"'{self.label(name)}' leads outside the stage", Condition.ACCESS_DENIED)
        return path

    def _real_file(self, name: str, entry: Path) -> Path | None:
        if not (name.startswith(self.prefix) and _is_text(name)):
            return None
        path = Path(os.path.realpath(entry))
        is_file = paths.is_within(self.engine, path, self.folder) and os.path.isfile(path)  # noqa: PTH113 (never raises)
        return path if is_file else None

    def _parts_of(self, name: str) -> list[str]:
        parts = name.split("/")
        return parts if self.url else [_SPECIAL_PARTS.get(part) or part.replace("%", "%25") for part in parts]

    def _name_of(self, part: str) -> str:
        return part if self.url else "" if part == "%" else unquote(part)

    def _may_hold(self, start: str, path: Path) -> bool:
        return (
            start.startswith(self.prefix) or self.prefix.startswith(start)
        ) and path != self.engine.store.folder.path


@dataclass(frozen=True)
class Reference:
    """A location as it was written."""

    kind: type[CatalogObject] | None
    """What has the stage. None for a URL."""
    name: Name | None
    path: str

    @classmethod
    def parse(cls, text: str) -> Reference:
        if "\0" in text or not (text.startswith("@") or "://" in text):
            raise invalid(f"Expected a stage such as @my_stage, but got '{text[:80]}'", Condition.SYNTAX)
        if not text.startswith("@"):
            return cls(None, None, paths.normal_url(text))
        head = re.match(r'@((?:"[^"]*"|[^/"])*)/?', text)
        assert head
        name, path = head[1], text[head.end() :]
        if name == "~":
            return cls(User, None, path)
        # A table's stage is `schema.%table`, or `schema."%TABLE"`.
        if table := re.fullmatch(r'((?:"[^"]*"|[^"%])*\.|)("?)%(.+)', name):
            return cls(Table, Name.parse("".join(table.groups())), path)
        return cls(Stage, Name.parse(name), path)

    def owner(self, session: Session, lookup: Lookup) -> CatalogObject | None:
        if self.kind is None:
            return None
        return (
            lookup.get(self.kind, self.name)
            if self.name
            else bootstrap.ensure(session, User, Ident(session.principal.user))
        )

    def locate(self, session: Session, lookup: Lookup | None = None, *, writes: bool = False) -> Location:
        """Refuses unless the role of `lookup` may read the files there, or write them."""
        lookup = lookup or session.lookup
        owner = self.owner(session, lookup)
        require_files(session, owner, lookup, writes=writes)
        return locate(session.engine, owner, self.path)


def require_files(
    session: Session, owner: CatalogObject | None, lookup: Lookup | None = None, *, writes: bool = False
) -> None:
    """A table's stage is for the table's owner. A stage uses its integration with the rights of its own owner."""
    rights = lookup.rights if lookup and isinstance(lookup.rights, Rights) else session.rights
    if isinstance(owner, Table):
        session.require(owner, Privilege.OWNERSHIP, rights=rights)
    elif isinstance(owner, Stage):
        if writes and owner.IS_READ_ONLY:
            raise invalid(f"{owner.name} is a {owner.KIND.lower()}, which is read-only", Condition.WRONG_OBJECT_TYPE)
        session.require(owner, Privilege.WRITE if writes and not owner.url else owner.basic_privilege, rights=rights)
        if integration := rights.graph.named(Integration, owner.integration or ""):
            session.require(integration, Privilege.USAGE, rights=rights.of_owner(owner))


def locate(engine: Engine, owner: CatalogObject | None, path: str) -> Location:
    """The files under `path` in the stage of `owner`. Without an owner, `path` is a URL."""
    if owner is None:
        start, slash, last = path.rpartition("/")
        is_bucket = start.endswith("/") and not path.startswith(paths.FILE)
        return _external(engine, None, f"{path}/", "") if is_bucket else _external(engine, None, start + slash, last)
    if isinstance(owner, Stage) and owner.url:
        for integration in engine.catalog.all(Integration) if owner.integration else ():
            if integration.name == owner.integration:
                check_location(integration, f"{owner.url.rstrip('/')}/{path}")
        if not path:
            _refuse_wider_prefix(engine, owner.url)
        return _external(engine, owner, owner.url, path)
    return internal_location(owner, engine, path)


@singledispatch
def internal_location(owner: CatalogObject, engine: Engine, path: str) -> Location:
    return Location(engine, owner, internal_folder(engine, owner), path)


def _external(engine: Engine, owner: Stage | None, url: str, path: str) -> Location:
    place = (paths.local_path if url.startswith(paths.FILE) else paths.mapped_path)(engine, url)
    with paths.file_errors(url):
        if place.is_file():
            start, slash, _ = url.rpartition("/")
            return Location(engine, owner, place.parent, place.name + path, start + slash)
    return Location(engine, owner, place, path, url.rstrip("/") + "/")


def _refuse_wider_prefix(engine: Engine, url: str) -> None:
    """On Snowflake, `s3://lake/sales` also takes in `s3://lake/sales_old/`. Here it is one folder, or one file."""
    parent, _, start = url.rpartition("/")
    if url.startswith(paths.FILE) or not start:
        return
    try:
        names = sorted(path.name for path in paths.mapped_path(engine, parent).iterdir())
    except (SqlError, OSError):  # nothing stands for what is beside it
        return
    if other := next((name for name in names if name.startswith(start) and name != start), None):
        what = f"The stage URL '{url}', which is also a prefix of '{parent}/{other}',"
        raise unsupported(what, "End the URL with a slash, or give the prefix as a path after the stage's name.")


def internal_folder(engine: Engine, owner: CatalogObject) -> Path:
    return engine.store.folder.stages / str(owner.id)


def _is_text(name: str) -> bool:
    """Python spells bytes that are not UTF-8 with surrogates, which SQL cannot hold."""
    return name.isascii() or not re.search("[\ud800-\udfff]", name)


def _erase_files(engine: Engine, owner: CatalogObject) -> Iterable[Edit]:
    """An edit takes effect once its commit is durable, which is the moment for the files to go."""
    folder = internal_folder(engine, owner)
    return [Edit("stages", owner.id, None, partial(shutil.rmtree, folder, ignore_errors=True))] * folder.exists()


lifetimes.ON_ERASE.append(_erase_files)
