"""What the names of a running block hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

from snowpond.engine.base.data import replace
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import BIGINT_DIGITS, Kind, Value
from snowpond.engine.features.scripting.blocks.nodes import DeclareProcedure, Handler, Sql
from snowpond.engine.features.scripting.values import convert, row_values
from snowpond.engine.model.results import Result, Row
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.names import spelled


@dataclass
class Variable:
    value: Value

    def assign(self, session: Session, value: Value) -> None:
        self.value = convert(session, value, self.value.type)


@dataclass
class ResultSet:
    name: str
    outcome: Result | SqlError | None = None
    """An error is that of an asynchronous job, kept for AWAIT."""
    needs_await: bool = False

    @property
    def result(self) -> Result:
        if self.needs_await:
            raise invalid(f"The RESULTSET {spelled(self.name)} cannot be read before AWAIT", Condition.WRONG_STATE)
        if not isinstance(self.outcome, Result):
            raise invalid(f"The RESULTSET {spelled(self.name)} is empty: no query gave it rows", Condition.WRONG_STATE)
        return self.outcome


@dataclass
class BlockCursor:
    name: str
    source: Sql | ResultSet
    frame: Frame
    """Where its query's binds are looked up."""
    opened: Result | None = None
    _unread: Iterator[Row] = field(default_factory=lambda: iter(()))

    @property
    def result(self) -> Result:
        if self.opened is None:
            raise invalid(f"The cursor {spelled(self.name)} is not open", Condition.INVALID_CURSOR_STATE)
        return self.opened

    def open(self, result: Result) -> None:
        self.opened, self._unread = result, result.rows()

    def fetch(self) -> list[Value] | None:
        result, row = self.result, next(self._unread, None)
        return None if row is None else row_values(result, row)

    def close(self) -> None:
        self.opened, self._unread = None, iter(())


@dataclass(frozen=True)
class Record:
    """The row of a FOR loop."""

    fields: Mapping[str, Value]

    def find(self, name: str) -> Value | None:
        return self.fields.get(name) or next((v for key, v in self.fields.items() if key.upper() == name), None)


@dataclass(frozen=True)
class LocalProcedure:
    declaration: DeclareProcedure
    frame: Frame


Holder: TypeAlias = Variable | ResultSet | BlockCursor | Record | LocalProcedure
AnyHolder = TypeVar("AnyHolder", bound=Holder)


@dataclass(eq=False)
class Frame(Mapping[str, Value]):
    """One scope. As a mapping it gives statements their binds: `X`, or `ROW.COLUMN`."""

    outer: Frame | None = None
    names: dict[str, Holder] = field(default_factory=dict)
    handlers: Sequence[Handler] = ()
    is_loop: bool = False

    def chain(self) -> Iterator[Frame]:
        frame: Frame | None = self
        while frame is not None:
            yield frame
            frame = frame.outer

    def find(self, name: str) -> Holder | None:
        for frame in self.chain():
            if name in frame.names:
                return frame.names[name]
        return None

    def holder(self, name: str, kind: type[AnyHolder]) -> AnyHolder:
        """The parser has checked the name, but a handler may run before a LET was reached."""
        if not isinstance(found := self.find(name), kind):
            raise SqlError(f"Invalid identifier '{spelled(name)}'", Condition.UNDEFINED_COLUMN)
        return found

    def visible(self) -> dict[str, Holder]:
        return {name: holder for frame in reversed(list(self.chain())) for name, holder in frame.names.items()}

    def __getitem__(self, key: str) -> Value:
        if isinstance(found := self.find(key), Variable):
            return _narrowed(found.value)
        name, _, column = key.partition(".")
        if isinstance(record := self.find(name), Record) and (value := record.find(column)):
            return value
        if quoted := next((name for name in self if name.upper() == key), None):
            return self[quoted]
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return (name for name, holder in self.visible().items() if isinstance(holder, Variable))

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _narrowed(value: Value) -> Value:
    """DuckDB is much quicker with a BIGINT than with 38 digits."""
    fits = value.type.kind is Kind.NUMBER and isinstance(value.value, int) and abs(value.value) < 10**BIGINT_DIGITS
    return Value(value.value, replace(value.type, narrow=True)) if fits and not value.type.scale else value
