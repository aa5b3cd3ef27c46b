"""`@repo/branches/main/path`, `@repo/tags/v1/path` and `@repo/commits/hash/path` as a stage's files."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.features.loading.git.clones import open_clone
from snowpond.engine.features.loading.git.repository import GitRepository, check_fetched, scope_path
from snowpond.engine.features.loading.stages.files import Scratch
from snowpond.engine.features.loading.stages.locations import Location, internal_folder, internal_location
from snowpond.engine.features.loading.stages.paths import file_errors
from snowpond.engine.runtime.engine import Engine

_SCOPED = re.compile(r'/*(branches|tags|commits)/(?:"([^"]+)"|([^/"]+))(?:/(.*))?', re.DOTALL)


@dataclass(frozen=True)
class GitLocation(Location):
    """A file is written to the stage's folder when it is first needed, under a digest of its name and content."""

    owner: GitRepository
    scope: str = ""
    """The start of every name, such as `branches/main/`."""
    commit: str = ""

    def walk(self) -> Iterator[tuple[str, Path]]:
        return self._files(lambda name: True)

    def find(self, names: Iterable[str]) -> Iterator[tuple[str, Path]]:
        return self._files(set(names).__contains__)

    def _files(self, is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, Path]]:
        with open_clone(self.engine, self.owner.origin) as clone:
            for inner, blob in clone.files(self.commit).items():
                if (name := self.scope + inner).startswith(self.prefix) and is_wanted(name):
                    path = self.folder / sha256(blob + name.encode()).hexdigest()
                    if not path.exists():
                        self._write(name, path, clone.content(blob))
                    yield name, path

    def _write(self, name: str, path: Path, content: bytes) -> None:
        scratch = Scratch(self.engine)
        with file_errors(self.label(name)):
            (whole := scratch.new_path()).write_bytes(content)
            self.folder.mkdir(parents=True, exist_ok=True)
            whole.replace(path)


@internal_location.register
def _locate(repository: GitRepository, engine: Engine, path: str) -> Location:
    check_fetched(engine, repository)
    if not (match := _SCOPED.fullmatch(path)):
        message = "Files paths in git repositories must specify a scope: branches/NAME/, tags/NAME/ or commits/HASH/"
        raise invalid(message, Condition.INVALID_ARGUMENT)
    kind, name = match[1], match[2] or match[3]
    if (commit := _commit_of(engine, repository, kind, name)) is None:
        message = f"'{kind}/{name}' was not found in the Git repository {repository.name}"
        raise SqlError(message, Condition.REMOTE_FILE_NOT_FOUND, hint="FETCH brings in what is new.")
    scope = f"{scope_path(kind, name)}/"
    prefix = scope + (match[4] or "")
    return GitLocation(engine, repository, internal_folder(engine, repository), prefix, scope=scope, commit=commit)


def _commit_of(engine: Engine, repository: GitRepository, kind: str, name: str) -> str | None:
    if kind != "commits":
        tip = repository.tips(kind).get(name)
        return tip.commit if tip else None
    fetched = {tip.commit for tip in (*repository.branches.values(), *repository.tags_in_git.values())}
    with open_clone(engine, repository.origin) as clone:
        return name if clone.reaches(fetched, name) else None
