"""What SQL can see of a client of PostgreSQL's protocol.

PREPARE and DECLARE share their names with the protocol's own prepared statements and portals, so both are kept here.
The front end subclasses `Connection`, and adds the two things that need its socket.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from snowpond.engine.base.errors import Condition, invalid, unsupported
from snowpond.engine.features.postgres.portal import Portal
from snowpond.engine.features.postgres.prepared import Prepared
from snowpond.engine.features.postgres.settings import ClientSettings
from snowpond.engine.features.postgres.statements.copy_options import CopyFormat
from snowpond.engine.model.results import Result
from snowpond.engine.runtime.session import Session


class Connection(ABC):
    def __init__(self, session: Session, *, most_statements: int, most_portals: int) -> None:
        self.session = session
        self.settings = ClientSettings.of(session)
        self.statements: dict[str, Prepared] = {}
        self.portals: dict[str, Portal] = {}
        self.first_parameters = session.parameters.own
        self.first_place = session.principal, session.warehouse, session.namespace
        self._most_statements, self._most_portals = most_statements, most_portals
        session.attachments.put(self, Connection)

    @staticmethod
    def of(session: Session, what: str) -> Connection:
        """The connection behind a session. A task has none, so `what` is refused there."""
        connection = session.attachments.get(Connection)
        if connection is None:
            raise unsupported(f"{what} with no PostgreSQL client connected")
        return connection

    @abstractmethod
    def copy_in(self, names: Sequence[str], copy_format: CopyFormat) -> Iterator[list[list[Any]]]:
        """Ask the client for rows of these columns, and give them in batches. A field is text, bytes or None."""

    @abstractmethod
    def copy_out(self, result: Result, copy_format: CopyFormat) -> int:
        """Send the client a result as COPY's data. Returns the number of rows."""

    def statement(self, name: str) -> Prepared:
        if name not in self.statements:
            raise invalid(f'Prepared statement "{name}" does not exist', Condition.UNDEFINED_STATEMENT)
        return self.statements[name]

    def add_statement(self, name: str, prepared: Prepared) -> None:
        if name and name in self.statements:
            raise invalid(f'Prepared statement "{name}" already exists', Condition.DUPLICATE_STATEMENT)
        if name and len(self.statements) >= self._most_statements:
            message = f"A connection can have at most {self._most_statements:,} prepared statements"
            raise invalid(message, Condition.LIMIT_EXCEEDED)
        self.statements[name] = prepared

    def close_statement(self, name: str) -> None:
        self.statements.pop(name, None)

    def portal(self, name: str) -> Portal:
        if name not in self.portals:
            raise invalid(f'Cursor "{name}" does not exist', Condition.UNDEFINED_CURSOR)
        return self.portals[name]

    def add_portal(self, name: str, portal: Portal) -> None:
        if name and name in self.portals:
            raise invalid(f'Cursor "{name}" already exists', Condition.DUPLICATE_CURSOR)
        if name and len(self.portals) >= self._most_portals:
            raise invalid(f"A connection can have at most {self._most_portals} open cursors", Condition.LIMIT_EXCEEDED)
        self.close_portal(name)
        self.portals[name] = portal

    def close_portal(self, name: str) -> None:
        if portal := self.portals.pop(name, None):
            portal.close()

    def close_cursors(self, *, even_held: bool) -> None:
        for name, portal in list(self.portals.items()):
            if name and (even_held or not portal.is_held):
                self.close_portal(name)
