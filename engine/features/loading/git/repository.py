"""GIT REPOSITORY objects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from msgspec import field

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.base.types import TIMESTAMP_LTZ
from snowpond.engine.commands.objects import altering
from snowpond.engine.commands.objects.cloning import Cloning, finish_clone
from snowpond.engine.commands.objects.ddl_text import ddl_of, option_lines
from snowpond.engine.commands.objects.dropping import droppable
from snowpond.engine.commands.objects.plain import creatable
from snowpond.engine.commands.objects.showing import Listing, matches_like, showable
from snowpond.engine.features.loading.git.clones import Clone, Tip, clone_folder, open_clone
from snowpond.engine.features.loading.stages.integrations import check_origin
from snowpond.engine.features.loading.stages.paths import GIT_ORIGIN
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.objects import KINDS, Integration
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result, Row, result_columns
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, DdlStatement, Description, ReadOnlyStatement, Statement, statement
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name, spelled
from snowpond.engine.syntax.options import Options
from snowpond.engine.syntax.reader import Reader

_FETCHED = result_columns("Scope, Name, Result")


class GitRepository(Stage, frozen=True, kw_only=True):
    KIND = "GIT REPOSITORY"
    IS_READ_ONLY = True

    origin: str = ""
    api_integration: str = ""
    credentials: str | None = None
    """The full name of a secret."""
    branches: Mapping[str, Tip] = field(default_factory=dict)
    tags_in_git: Mapping[str, Tip] = field(default_factory=dict)
    fetched_on: datetime | None = None

    @property
    def type(self) -> str:
        return self.KIND

    def tips(self, scope: str) -> Mapping[str, Tip]:
        """`scope` is `branches` or `tags`."""
        return self.branches if scope == "branches" else self.tags_in_git


def scope_path(scope: str, name: str) -> str:
    """As a stage's path has it, where a name with a slash is in double quotes."""
    return f'{scope}/"{name}"' if "/" in name else f"{scope}/{name}"


def _configure(session: Session, target: GitRepository, options: Options, unset: set[str]) -> GitRepository:
    if name := options.name("API_INTEGRATION"):
        integration = session.lookup.get(Integration, name)
        session.require(integration, Privilege.USAGE)
        check_origin(integration, target.origin)
        target = replace(target, api_integration=integration.name)
    if name := options.name("GIT_CREDENTIALS"):
        target = replace(target, credentials=session.catalog.qualified(session.lookup.get(KINDS["SECRET"], name)))
    elif "GIT_CREDENTIALS" in unset:
        unset.remove("GIT_CREDENTIALS")
        target = replace(target, credentials=None)
    return target


def _configure_new(session: Session, target: GitRepository, options: Options, unset: set[str]) -> GitRepository:
    for key in ("ORIGIN", "API_INTEGRATION"):
        if key not in options:
            raise invalid(f"Missing option {key} for a Git repository", Condition.SYNTAX)
    origin = options.text("ORIGIN") or ""
    if not origin.lower().startswith(GIT_ORIGIN) or "@" in origin.split("/")[2]:
        message = "The ORIGIN of a Git repository must start with https://, and hold no credentials"
        raise invalid(message, Condition.INVALID_PROPERTY_VALUE)
    target = _configure(session, replace(target, origin=origin), options, unset)
    return _fetched(session, target) if clone_folder(session.engine, origin) else target


def _fetched(session: Session, repository: GitRepository) -> GitRepository:
    as_owner = replace(session.lookup, rights=session.rights.of_owner(repository))
    check_origin(as_owner.get(Integration, Name.exactly(repository.api_integration)), repository.origin)
    with open_clone(session.engine, repository.origin) as clone:
        now = session.engine.clock.now()
        return replace(repository, branches=clone.branches(), tags_in_git=clone.tags(), fetched_on=now)


class ChangeRepository(altering.ChangeOptions[GitRepository]):
    take_own = staticmethod(_configure)


@dataclass(frozen=True)
class Fetch(DdlStatement):
    CHECKS = Checks.ITSELF

    name: Name

    statement_kind = StatementKind(Verb.ALTER, GitRepository.KIND)

    def run(self, session: Session, binds: Binds) -> Result:
        with session.catalog.lock:
            old = session.lookup.get(GitRepository, self.name, Privilege.WRITE)
            session.require(old, Privilege.WRITE)
            altering.save(session, new := _fetched(session, old))
        with open_clone(session.engine, new.origin) as clone:
            rows = list(_changes(clone, "Branch", old.branches, new.branches))
            rows += _changes(clone, "Tag", old.tags_in_git, new.tags_in_git)
        return Result.table(_FETCHED, rows)

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(_FETCHED)


def _changes(clone: Clone, scope: str, old: Mapping[str, Tip], new: Mapping[str, Tip]) -> Iterator[Row]:
    for name in sorted({*old, *new}):
        if name not in old or name not in new:
            yield scope, name, "NEW" if name in new else "DELETED"
        elif old[name].commit != new[name].commit:
            yield scope, name, "FAST_FORWARD" if clone.reaches([new[name].commit], old[name].commit) else "FORCED"


@statement("ALTER GIT REPOSITORY", special_case=True)
def parse_git_fetch(reader: Reader) -> Statement | None:
    name = reader.name()
    return Fetch(name) if reader.accept("FETCH") else None


@dataclass(frozen=True)
class ShowTips(ReadOnlyStatement):
    scope: str
    like: str | None
    name: Name

    statement_kind = StatementKind(Verb.SHOW)

    def run(self, session: Session, binds: Binds) -> Result:
        repository = session.lookup.get(GitRepository, self.name)
        session.require(repository, Privilege.READ)
        check_fetched(session.engine, repository)
        rows: list[Row] = []
        for name, tip in sorted(repository.tips(self.scope).items()):
            own = ("", tip.commit) if self.scope == "branches" else (tip.commit, tip.author, tip.message)
            rows += [(name, f"/{scope_path(self.scope, name)}", *own)] * matches_like(self.like, name)
        headings = "checkouts, commit_hash" if self.scope == "branches" else "commit_hash, author, message"
        return Result.table(result_columns(f"name, path, {headings}"), rows)


@statement("SHOW GIT BRANCHES", "SHOW GIT TAGS")
def parse_show_tips(reader: Reader) -> Statement:
    like = reader.string() if reader.accept("LIKE") else None
    reader.expect("IN GIT REPOSITORY", "IN")
    return ShowTips(reader.words[2].lower(), like, reader.name())


def check_fetched(engine: Engine, repository: GitRepository) -> None:
    """One that was created without `--map-url` has nothing yet."""
    if repository.fetched_on is None:
        with open_clone(engine, repository.origin):
            message = f"Git repository {repository.name} is empty until ALTER GIT REPOSITORY ... FETCH"
            raise invalid(message, Condition.WRONG_STATE)


@finish_clone.register
def _keep(copy: GitRepository, original: GitRepository, cloning: Cloning) -> GitRepository:
    """Unlike an internal stage, it has no files of its own to copy."""
    return copy


@ddl_of.register
def _ddl(repository: GitRepository, session: Session, name: str) -> str:
    options = {
        "ORIGIN": repository.origin,
        "API_INTEGRATION": spelled(repository.api_integration),
        "GIT_CREDENTIALS": repository.credentials,
        "COMMENT": repository.comment,
    }
    return f"create or replace git repository {name}{option_lines({k: v for k, v in options.items() if v})};"


def _shown(session: Session, repository: GitRepository) -> dict[str, object]:
    return {
        "origin": repository.origin,
        "api_integration": repository.api_integration,
        "git_credentials": repository.credentials,
        "last_fetched_at": repository.fetched_on,
    }


_COLUMNS = result_columns(
    "created_on, name, database_name, schema_name, origin, api_integration, git_credentials, owner, owner_role_type, "
    "comment, last_fetched_at",
    dict.fromkeys(("created_on", "last_fetched_at"), TIMESTAMP_LTZ),
)

creatable(GitRepository, _configure_new)
altering.alterable(GitRepository, altering.rename, altering.tags, ChangeRepository.parse)
droppable(GitRepository)
showable("GIT REPOSITORIES", Listing(GitRepository, _COLUMNS, _shown), describes=GitRepository.KIND)
