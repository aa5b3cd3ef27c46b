"""ALTER EXTERNAL TABLE's REFRESH, ADD FILES, REMOVE FILES, ADD PARTITION and DROP PARTITION."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import msgspec

from snowpond.engine.base.errors import Condition, invalid
from snowpond.engine.commands.dml.writing import DmlStatement
from snowpond.engine.commands.objects.columns import column_named
from snowpond.engine.features.loading.external_tables.registry import Registration, left_out, registering
from snowpond.engine.features.loading.external_tables.table import ExternalTable
from snowpond.engine.features.loading.stages.directory import REFRESHED, STATUS_DESCRIPTIONS
from snowpond.engine.features.loading.stages.files import find_files, list_files, not_found, with_versions
from snowpond.engine.features.loading.stages.locations import require_files
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.privileges import Privilege
from snowpond.engine.model.results import Result
from snowpond.engine.model.statement_kinds import StatementKind, Verb
from snowpond.engine.runtime.dispatch import Checks, Description, Statement, statement
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import Ident, Name
from snowpond.engine.syntax.reader import Reader


@dataclass(frozen=True)
class ChangeFiles(DmlStatement):
    """Unlike other DDL, it is part of the open transaction."""

    CHECKS = Checks.ITSELF
    NEEDS_MANUAL_PARTITIONS: ClassVar[bool] = False

    name: Name
    if_exists: bool

    statement_kind = StatementKind(Verb.ALTER, ExternalTable.KIND)

    @abstractmethod
    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None: ...

    def run(self, session: Session, binds: Binds) -> Result:
        table = (session.lookup.find if self.if_exists else session.lookup.get)(ExternalTable, self.name)
        if table is None:
            return Result.table(REFRESHED, [])
        session.require(table, Privilege.OWNERSHIP)
        location = table.location(session.engine)
        require_files(session, location.owner)
        if table.has_manual_partitions != self.NEEDS_MANUAL_PARTITIONS:
            message = "PARTITION_TYPE = USER_SPECIFIED takes ADD and DROP PARTITION, and no other table does"
            raise invalid(f"Cannot change the files of {table.name} in this way: {message}", Condition.WRONG_STATE)
        with registering(session, table) as registration:
            self.change(session, table, registration)
        changes = sorted(registration.statuses.items())
        return Result.table(REFRESHED, [(location.key(name), s, STATUS_DESCRIPTIONS[s]) for name, s in changes])

    def describe(self, session: Session, binds: Binds) -> Description:
        return Description(REFRESHED)


@dataclass(frozen=True)
class Refresh(ChangeFiles):
    path: str = ""

    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None:
        location = table.location(session.engine, self.path)
        present = {file.name: file for file in list_files(location, table.pattern)}
        registration.remove(lambda name: name.startswith(location.prefix) and name not in present)
        registration.add(present.values())


@dataclass(frozen=True)
class AddFiles(ChangeFiles):
    names: Sequence[str]

    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None:
        location = table.location(session.engine)
        files, missing = find_files(location, (location.below(name).prefix for name in self.names))
        if missing:
            raise not_found(location, missing[0])
        registration.add(files)


@dataclass(frozen=True)
class RemoveFiles(ChangeFiles):
    names: Sequence[str]

    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None:
        location, journal = table.location(session.engine), left_out(session.engine)
        names = {location.below(name).prefix for name in self.names}
        versions = {name: file.version for name, file in registration.files.items() if name in names}
        registration.remove(names.__contains__)
        assert session.transaction
        session.transaction.edits.append(journal.put(table.id, {**(journal.get(table.id) or {}), **versions}))


@dataclass(frozen=True)
class AddPartition(ChangeFiles):
    NEEDS_MANUAL_PARTITIONS = True

    values: Mapping[Ident, str]
    path: str

    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None:
        columns = [column_named(session, table, name) for name in self.values]
        if sorted(column.id for column in columns) != sorted(table.partition_by):
            raise invalid(f"ADD PARTITION needs one value for each partition column of {table.name}")
        partition = {column.name: value for column, value in zip(columns, self.values.values(), strict=True)}
        files = list_files(table.location(session.engine, as_folder(self.path)), table.pattern)
        registration.add(files, msgspec.json.encode(partition).decode())


@dataclass(frozen=True)
class DropPartition(ChangeFiles):
    NEEDS_MANUAL_PARTITIONS = True

    path: str

    def change(self, session: Session, table: ExternalTable, registration: Registration) -> None:
        prefix = table.location(session.engine, as_folder(self.path)).prefix
        registration.remove(lambda name: name.startswith(prefix))


@statement("ALTER EXTERNAL TABLE", special_case=True)
def parse_external_files(reader: Reader) -> Statement | None:
    if_exists, name = bool(reader.accept("IF EXISTS")), reader.name()
    if_exists = if_exists or bool(reader.accept("IF EXISTS"))

    def read_value() -> tuple[Ident, str]:
        column, _ = reader.identifier(), reader.expect("=")
        return column, reader.string()

    match reader.accept("REFRESH", "ADD FILES", "REMOVE FILES", "ADD PARTITION", "DROP PARTITION LOCATION"):
        case "REFRESH":
            return Refresh(name, if_exists, "" if reader.done else reader.string())
        case "ADD FILES":
            return AddFiles(name, if_exists, reader.parenthesized(reader.string))
        case "REMOVE FILES":
            return RemoveFiles(name, if_exists, reader.parenthesized(reader.string))
        case "ADD PARTITION":
            values, _ = dict(reader.parenthesized(read_value)), reader.expect("LOCATION")
            return AddPartition(name, if_exists, values, reader.string())
        case "DROP PARTITION LOCATION":
            return DropPartition(name, if_exists, reader.string())
    return None


def register_arrivals(session: Session, table: ExternalTable, is_unfinished: Callable[[Path], bool]) -> bool:
    """What AUTO_REFRESH does. Says whether it passed over a file that is still being written."""
    location = table.location(session.engine)
    require_files(session, location.owner)
    present, matches = dict(location.walk()), location.matcher(table.pattern)
    wanted = [(name, path) for name, path in present.items() if matches(name)]
    files = with_versions(location, [(name, path) for name, path in wanted if not is_unfinished(path)])
    with registering(session, table) as registration:
        ignored = left_out(session.engine).get(table.id) or {}
        registration.remove(lambda name: name not in present)
        registration.add(file for file in files if ignored.get(file.name) != file.version.id)
    return len(files) < len(wanted)


def as_folder(path: str) -> str:
    return f"{path.strip('/')}/" if path.strip("/") else ""
