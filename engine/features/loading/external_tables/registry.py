"""Which files an external table reads, and the changes to that."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple, TypeAlias

from snowpond.engine.base.types import BIGINT, TIMESTAMP_LTZ
from snowpond.engine.commands.dml.writing import storage_type
from snowpond.engine.compiler.binder.relations import read_table
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.duck import sql
from snowpond.engine.features.loading.external_tables.table import ExternalTable, FileRegistry
from snowpond.engine.features.loading.stages.directory_streams import record_files
from snowpond.engine.features.loading.stages.files import StagedFile
from snowpond.engine.model.objects import CatalogObject, Column
from snowpond.engine.model.results import result_columns
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage import layout
from snowpond.engine.storage.journal import Edit, Journal

_COLUMNS = result_columns(
    "NAME, VERSION, SIZE, LAST_MODIFIED, REGISTERED_ON, PARTITION",
    {"VERSION": BIGINT, "SIZE": BIGINT, "LAST_MODIFIED": TIMESTAMP_LTZ, "REGISTERED_ON": TIMESTAMP_LTZ},
)


class RegisteredFile(NamedTuple):
    name: str
    version: int
    size: int
    modified_on: datetime
    registered_on: datetime
    partition: str | None
    """What ADD PARTITION said, as JSON."""


Files: TypeAlias = dict[str, RegisteredFile]


def new_registry(session: Session, table: ExternalTable) -> FileRegistry:
    return FileRegistry(
        id=session.catalog.new_id(),
        parent=table.id,
        name=table.name,
        created_on=table.created_on,
        owner=table.owner,
        columns=tuple(Column(id=n, name=each.name, type=storage_type(each.type)) for n, each in enumerate(_COLUMNS, 1)),
        created_version=table.created_version,
        tracked_since=table.created_version,
    )


def registered_files(context: Context, table: ExternalTable, rows: sql.Tree | None = None) -> Files:
    """Those that the session sees now, or else those in `rows` of the registry."""
    registry = table.registry(context.catalog)
    query = sql.select(layout.slots(registry), sql.aliased(rows or read_table(registry, context).tree, "registered"))
    found = context.rows_now(query, [column.type for column in registry.columns])
    return {row[0]: RegisteredFile(*row) for row in sorted(found, key=lambda row: row[0])}


class Registration:
    """Changes to the files of one table. Get one from `registering`."""

    def __init__(self, session: Session, files: Files) -> None:
        self._clock = session.engine.clock
        self.files = files
        self.statuses: dict[str, str] = {}
        """What happened to each name that changed, in Snowflake's words."""

    def add(self, files: Iterable[StagedFile], partition: str | None = None) -> None:
        for file in files:
            old, version = self.files.get(file.name), file.version
            if old is None or (old.version, old.partition) != (version.id, partition):
                new = RegisteredFile(file.name, version.id, file.size, version.seen_on, self._clock.now(), partition)
                self.files[file.name] = new
                self.statuses[file.name] = "REGISTERED_UPDATE" if old else "REGISTERED_NEW"

    def remove(self, is_gone: Callable[[str], bool]) -> None:
        for name in list(filter(is_gone, self.files)):
            del self.files[name]
            self.statuses[name] = "UNREGISTERED"


@contextmanager
def registering(session: Session, table: ExternalTable) -> Iterator[Registration]:
    """The changes commit together at the end of the block, or with the open transaction."""
    registry = table.registry(session.catalog)
    with session.atomic() as transaction:
        transaction.lock(registry)
        yield (registration := Registration(session, registered_files(Context(session), table)))
        if registration.statuses:
            record_files(session, registry, list(registration.files.values()))


def left_out(engine: Engine) -> Journal[Mapping[str, int]]:
    """By a table's id, the version of each file that AUTO_REFRESH is not to register, since it has not just arrived."""
    return engine.store.journal("external_files_left_out", dict[str, int])


def _forget(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    return [left_out(engine).remove(target.id)] if isinstance(target, ExternalTable) else []


lifetimes.ON_ERASE.append(_forget)
