"""A PIPE, and whether it can load."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from datetime import datetime
from typing import NamedTuple

from snowpond.engine.base.errors import SqlError
from snowpond.engine.catalog.lookup import Lookup
from snowpond.engine.features.loading.copying.jobs import CopyJob, CopySpec
from snowpond.engine.features.loading.stages.locations import Location, locate, require_files
from snowpond.engine.features.loading.stages.stage import Stage
from snowpond.engine.model.binds import NO_BINDS
from snowpond.engine.model.identity import Namespace
from snowpond.engine.model.objects import CatalogObject, Relation, Table
from snowpond.engine.model.parameters import define_parameter
from snowpond.engine.runtime.dispatch import ParseEnvironment
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

PAUSED = "PIPE_EXECUTION_PAUSED"

define_parameter(PAUSED, False, "Whether a pipe only queues its files", on=("PIPE", "SCHEMA"))


class Pipe(CatalogObject, frozen=True, kw_only=True):
    KIND = "PIPE"

    definition: str
    """The COPY statement. Its names are looked up from the pipe's schema, at each load."""
    table: str
    """As the definition names it."""
    stage: int
    """The id of the stage, or of the table whose stage it is."""
    url: str | None
    """The stage's, when the pipe was made."""
    path: str
    pattern: str | None = None
    auto_ingest: bool = False
    integration: str | None = None
    sns_topic: str | None = None
    error_integration: str | None = None
    is_clone: bool = False
    """A clone takes no files until it is resumed."""
    paused_on: datetime | None = None
    has_new_owner: bool = False
    """Only SYSTEM$PIPE_FORCE_RESUME resumes it."""

    def location(self, engine: Engine) -> Location:
        return locate(engine, engine.catalog.get(self.stage), self.path)

    def matcher(self, location: Location) -> Callable[[str], bool]:
        """A pipe's PATTERN may also leave out the path that its FROM has."""
        matches, start = location.matcher(self.pattern), location.prefix.rfind("/") + 1
        return lambda name: matches(name) or matches(name[start:])

    def job(self, session: Session) -> CopyJob:
        """The session must be in the pipe's schema."""
        reader = Reader(self.definition, ParseEnvironment(session, NO_BINDS))
        reader.expect("COPY INTO")
        location = self.location(session.engine)
        require_files(session, location.owner)
        return CopySpec.read(reader).job(session, NO_BINDS, on_error="SKIP_FILE", location=location)


class Stop(NamedTuple):
    state: str
    error: str | None = None


def why_stopped(engine: Engine, pipe: Pipe) -> Stop | None:
    """A stopped pipe takes no notice of new files, while a paused one queues them."""
    catalog = engine.catalog
    stage = catalog.live(CatalogObject, pipe.stage)
    if stage is None:
        return Stop("STOPPED_STAGE_DROPPED", "The pipe's stage was dropped or replaced: create the pipe again")
    if isinstance(stage, Stage) and stage.url != pipe.url:
        return Stop("STOPPED_STAGE_ALTERED", "The URL of the pipe's stage was changed: create the pipe again")
    if pipe.is_clone:
        return Stop("STOPPED_CLONED")
    lookup = Lookup.for_definition(catalog, pipe)
    try:
        if not isinstance(lookup.find(Relation, Name.parse(pipe.table)), Table):
            return Stop("STOPPED_MISSING_TABLE", f"Table '{pipe.table}' does not exist or not authorized.")
        pipe.location(engine)
    except SqlError as error:
        return Stop("STALLED_STAGE_PERMISSION_ERROR", error.message)
    return None


def is_paused(engine: Engine, pipe: Pipe) -> bool:
    return bool(engine.catalog.parameter(pipe, PAUSED))


def in_schema_of(session: Session, schema_id: int) -> AbstractContextManager[None]:
    """Look names up as a pipe in this schema will."""
    schema = session.catalog.get(schema_id)
    assert schema
    return session.acting_as(session.principal, Namespace(*session.catalog.path(schema)))
