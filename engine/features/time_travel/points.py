"""AT, BEFORE and END: a point in a table's history, and the version that it stands for."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from sqlglot import exp

from snowpond.engine.base.errors import Condition, SqlError, invalid, unsupported
from snowpond.engine.base.types import FLOAT, TEXT, TIMESTAMP_LTZ, Kind
from snowpond.engine.commands.objects.dropping import retention
from snowpond.engine.compiler.binder.expressions import bind
from snowpond.engine.compiler.binder.scope import Scope
from snowpond.engine.compiler.conversions.rules import cast
from snowpond.engine.compiler.ir.context import Context
from snowpond.engine.features.time_travel.stream import Stream, check_readable, offset_of
from snowpond.engine.model.binds import NO_BINDS, Binds
from snowpond.engine.model.objects import Table
from snowpond.engine.runtime.plans import Provider
from snowpond.engine.runtime.session import Session
from snowpond.engine.storage.versions import first_version_at, last_version_at, time_of
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

_TYPES = {"TIMESTAMP": TIMESTAMP_LTZ, "OFFSET": FLOAT, "STATEMENT": TEXT, "STREAM": TEXT}

Locator = Callable[[Session, Binds, Table], int]
"""Finds a point's version in one table, and refuses one that its history does not reach."""


@dataclass(frozen=True)
class Point:
    before: bool
    kind: str
    argument: exp.Expr

    @classmethod
    def read(cls, reader: Reader) -> Point | None:
        """`AT(...)` or `BEFORE(...)`, if that is next."""
        if not (opening := reader.accept("AT (", "BEFORE (")):
            return None
        kind = reader.expect(*_TYPES)
        reader.expect("=>")
        point = cls(opening == "BEFORE (", kind, reader.expression())
        reader.expect(")")
        return point

    @classmethod
    def of(cls, node: exp.HistoricalData) -> Point:
        if (kind := node.args["kind"].upper()) not in _TYPES:
            raise unsupported(f"{node.this}({kind} => ...)")
        return cls(node.this.upper() == "BEFORE", kind, node.expression)

    def version(self, session: Session, table: Table, binds: Binds = NO_BINDS) -> int:
        return self.locator(Context(session, binds))(session, binds, table)

    def moment(self, session: Session, binds: Binds) -> int:
        """The version, whether or not any table's history reaches it."""
        if self.kind == "STREAM":
            raise unsupported("AT(STREAM => ...) for a schema or database")
        return self._version_of(session, self._argument(Context(session, binds))(session, binds))

    def locator(self, context: Context) -> Locator:
        argument, lookup = self._argument(context), context.lookup

        def locate(session: Session, binds: Binds, table: Table) -> int:
            given = argument(session, binds)
            if self.kind == "STREAM":
                return _offset_version(session, lookup.get(Stream, Name.parse(str(given))), table)
            version = self._version_of(session, given)
            _check_reach(session, table, version)
            # A later commit may have taken its version, and not be visible yet.
            return min(
                version, max(session.engine.store.head(table.id), table.created_version, table.tracked_since or 0)
            )

        return locate

    def _argument(self, context: Context) -> Provider:
        value = bind(self.argument, Scope(context))
        if self.kind != "TIMESTAMP" or value.kind is not Kind.TIMESTAMP_NTZ:
            value = cast(context, value, _TYPES[self.kind])
        compute = context.deferred(value, "AT or BEFORE")

        def not_null(session: Session, binds: Binds) -> object:
            if (given := compute(session, binds)) is None:
                raise invalid(f"The {self.kind} of a time travel point cannot be NULL", Condition.INVALID_ARGUMENT)
            return given

        return not_null

    def _version_of(self, session: Session, given: Any) -> int:
        if self.kind == "STATEMENT":
            if (record := session.engine.queries.get(given)) is None:
                raise invalid(
                    f"Statement {given} not found, so time travel cannot go to it", Condition.UNDEFINED_OBJECT
                )
            version = record.version if record.committed else max(record.version, first_version_at(record.ended))
            return version - (self.before and record.committed)
        now = session.running.started
        try:
            instant: datetime = now + timedelta(seconds=given) if self.kind == "OFFSET" else given
        except (OverflowError, ValueError):
            raise invalid(f"The time travel offset {given} is out of range", Condition.OUT_OF_RANGE) from None
        instant = instant if instant.tzinfo else instant.replace(tzinfo=UTC)
        if instant > now:
            raise invalid("Future data is not yet available for time travel", Condition.INVALID_ARGUMENT)
        return first_version_at(instant) - 1 if self.before else last_version_at(instant)


def check_tracked(table: Table, version: int) -> None:
    if table.tracked_since is None or table.tracked_since > max(version, table.created_version):
        raise SqlError(
            f"Change tracking is not enabled or has been missing for the time range requested on table '{table.name}'.",
            Condition.WRONG_STATE,
            hint="CHANGE_TRACKING = TRUE, or a stream, turns it on from then on.",
        )


def _offset_version(session: Session, stream: Stream, table: Table) -> int:
    check_readable(session.engine, stream)
    versions = offset_of(session.engine, stream).versions
    if table.id in versions:
        return versions[table.id]
    _check_reach(session, table, version := max(versions.values(), default=0))
    return version


def _check_reach(session: Session, table: Table, version: int) -> None:
    kept = retention(session.catalog, table)
    is_too_old = time_of(version) + timedelta(milliseconds=1) < session.running.started - kept
    if version < max(table.created_version, table.purged_until) or is_too_old or not kept:
        raise SqlError(
            f"Time travel data is not available for table {table.name}. The requested time is either beyond the "
            "allowed time travel period or before the object creation time.",
            Condition.BEYOND_TIME_TRAVEL,
        )
