"""Reads the refs and objects of a local clone.

It is done in Python, by dulwich, and nothing is checked out. So no hook, filter or other program that the clone's
configuration names is ever run, and no name in a tree becomes a path on the disk.
"""

from __future__ import annotations

import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.runtime.engine import Engine

if TYPE_CHECKING:
    from dulwich.objects import Commit, ObjectID
    from dulwich.repo import Repo


@dataclass(frozen=True)
class Tip:
    """What a branch or tag is at."""

    commit: str
    author: str
    message: str


def clone_folder(engine: Engine, origin: str) -> Path | None:
    folders = {_bare(url): folder for url, folder in engine.settings.mapped_urls.items()}
    return folders.get(_bare(origin))


@contextmanager
def open_clone(engine: Engine, origin: str) -> Iterator[Clone]:
    from dulwich.repo import Repo  # slow to import

    if (folder := clone_folder(engine, origin)) is None:
        message = f"No local clone stands for '{origin}': start snowpond with --map-url {origin}=DIR"
        raise invalid(message, Condition.UNDEFINED_FILE)
    try:
        with Repo(str(folder)) as repo:
            yield Clone(repo)
    except SqlError:
        raise
    except Exception as error:  # dulwich's errors share no base class
        message = f"The folder that --map-url gives for '{origin}' is no Git clone, or lacks an object"
        hint = "If its history was rewritten, run ALTER GIT REPOSITORY ... FETCH."
        raise SqlError(f"{message} ({type(error).__name__})", Condition.IO_ERROR, hint=hint) from error


@dataclass(frozen=True)
class Clone:
    _repo: Repo

    def branches(self) -> dict[str, Tip]:
        """Its own, and those that it knows of its origin's: a clone in CI often has only these."""
        known = self._tips("refs/remotes/origin/")
        known.pop("HEAD", None)
        return known | self._tips("refs/heads/")

    def tags(self) -> dict[str, Tip]:
        return self._tips("refs/tags/")

    def reaches(self, tips: Iterable[str], commit: str) -> bool:
        starts = [self._commit(tip).id for tip in tips]
        return any(entry.commit.id.decode() == commit for entry in (self._repo.get_walker(starts) if starts else ()))

    def files(self, commit: str) -> dict[str, ObjectID]:
        """The id of each file's blob, by path. A link is a file that holds its target, and a submodule is left out."""
        from dulwich.object_store import iter_tree_contents

        entries = iter_tree_contents(self._repo.object_store, self._commit(commit).tree)
        return {_text(path): blob for path, mode, blob in entries if stat.S_ISREG(mode) or stat.S_ISLNK(mode)}

    def content(self, blob: ObjectID) -> bytes:
        return self._repo.object_store[blob].as_raw_string()

    def _commit(self, commit: str) -> Commit:
        from dulwich.objectspec import parse_commit

        return parse_commit(self._repo, commit)

    def _tips(self, start: str) -> dict[str, Tip]:
        from dulwich.object_store import peel_sha
        from dulwich.objects import Commit, Tag

        tips = {}
        for ref, object_id in self._repo.get_refs().items():
            if (name := _text(ref)).startswith(start):
                named, commit = peel_sha(self._repo.object_store, object_id)
                if isinstance(commit, Commit):
                    author, message = (named.tagger, named.message) if isinstance(named, Tag) else (None, None)
                    tips[name.removeprefix(start)] = Tip(
                        commit.id.decode(), _text(author or commit.author), _text(message or commit.message).strip()
                    )
        return tips


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


def _bare(url: str) -> str:
    return url.rstrip("/").removesuffix(".git").lower()
