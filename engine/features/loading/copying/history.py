"""Load metadata: what became of each file that was copied into a table. It commits with the rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from snowpond.engine.commands.dml.insert import ON_TRUNCATE
from snowpond.engine.features.loading.stages.files import StagedFile
from snowpond.engine.model.objects import CatalogObject, Table
from snowpond.engine.runtime import lifetimes
from snowpond.engine.runtime.engine import Engine
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.journal import Edit, Journal, Key

LOADED, PARTIALLY_LOADED, LOAD_FAILED = "LOADED", "PARTIALLY_LOADED", "LOAD_FAILED"
_REMEMBERED_FOR = timedelta(days=64)


@dataclass(frozen=True, kw_only=True)
class Load:
    """One attempt to load one file."""

    file: str
    """`StagedFile.identity`."""
    checksum: str
    name: str
    """In its stage."""
    label: str
    size: int
    query_id: str
    time: datetime
    status: str
    rows_parsed: int
    rows_loaded: int
    error_limit: int
    errors_seen: int
    first_error: str | None = None
    first_error_line: int | None = None
    first_error_character: int | None = None
    first_error_column: str | None = None
    hint: str | None = None
    pipe: tuple[str, ...] = ()
    """The full name of the pipe that loaded it."""
    pipe_id: int | None = None
    received_on: datetime | None = None
    """When that pipe learned of it."""


def loads_of(session: Session, table: Table) -> list[Load]:
    """Oldest first, as the session's transaction sees them."""
    return list(_visible(session, table).values())


def not_yet_loaded(
    session: Session, table: Table, files: Iterable[StagedFile], *, uncertain: bool, partly_loaded: bool = False
) -> list[StagedFile]:
    """Whether an old file was loaded is `uncertain` once the table's loads of that time may have been forgotten."""
    loads, horizon = loads_of(session, table), session.running.started - _REMEMBERED_FOR
    attempts: defaultdict[str, list[Load]] = defaultdict(list)
    for load in loads:
        if not load.pipe and load.time >= horizon:
            attempts[load.file].append(load)
    retried = {LOAD_FAILED, PARTIALLY_LOADED} if partly_loaded else {LOAD_FAILED}
    has_forgotten = bool(loads) and loads[0].time < horizon and not uncertain

    def is_due(file: StagedFile) -> bool:
        if statuses := {load.status for load in attempts[file.identity] if file.has_checksum(load.checksum)}:
            return statuses <= retried
        return not has_forgotten or file.version.seen_on >= horizon

    return list(filter(is_due, files))


def remember(session: Session, table: Table, loads: Sequence[Load]) -> list[Edit]:
    """The first load is kept however old it is, to show that there were any then."""
    journal, horizon = _journal(session.engine, table), session.running.started - _REMEMBERED_FOR
    expired = [journal.remove(key) for key, load in journal.items()[1:] if load.time < horizon]
    return [*expired, *(journal.put(f"{load.query_id}/{index}", load) for index, load in enumerate(loads))]


def _collection(table: CatalogObject) -> str:
    return f"loads/{table.id}"


def _journal(engine: Engine, table: CatalogObject) -> Journal[Load]:
    return engine.store.journal(_collection(table), Load)


def _visible(session: Session, table: Table) -> dict[Key, Load]:
    edits = session.transaction.edits if session.transaction else ()
    pending = {edit.key: edit.record for edit in edits if edit.collection == _collection(table)}
    return {key: load for key, load in {**dict(_journal(session.engine, table).items()), **pending}.items() if load}


def _forget_on_truncate(session: Session, table: Table) -> Iterable[Edit]:
    return map(_journal(session.engine, table).remove, _visible(session, table))


def _forget_on_erase(engine: Engine, target: CatalogObject) -> Iterable[Edit]:
    if not isinstance(target, Table):
        return []
    journal = _journal(engine, target)
    return [journal.remove(key) for key, _ in journal.items()]


ON_TRUNCATE.append(_forget_on_truncate)
lifetimes.ON_ERASE.append(_forget_on_erase)
