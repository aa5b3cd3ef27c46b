"""An object of any kind as a statement names it: `TABLE t`, `FUNCTION f(INT)`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from snowpond.engine.base.errors import Condition, SqlError, did_you_mean, unsupported
from snowpond.engine.base.types import INTERVAL_UNITS, TYPES_BY_NAME
from snowpond.engine.commands.objects.columns import read_type
from snowpond.engine.model.binds import NO_BINDS
from snowpond.engine.model.objects import (
    INTEGRATION_CATEGORIES,
    KINDS,
    CatalogObject,
    Integration,
    Relation,
    Table,
    View,
)
from snowpond.engine.model.policies import Policy
from snowpond.engine.runtime.dispatch import ParseEnvironment
from snowpond.engine.syntax import reference as snowflake_reference
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader

if TYPE_CHECKING:
    from snowpond.engine.catalog.lookup import Lookup
    from snowpond.engine.runtime.session import Session

_OVERLOADED = ("FUNCTION", "PROCEDURE", "DATA METRIC FUNCTION")
_OTHER_PHRASES: dict[str, type[CatalogObject]] = {
    "MATERIALIZED VIEW": View,
    "EVENT TABLE": Table,
    "ICEBERG TABLE": Table,
    **{f"{category} INTEGRATION": Integration for category in INTEGRATION_CATEGORIES},
}


def kinds_by_phrase() -> dict[str, type[CatalogObject]]:
    """Longest first, as a reader must try them."""
    return dict(sorted((KINDS | _OTHER_PHRASES).items(), key=lambda item: -len(item[0])))


def read_kind(reader: Reader) -> type[CatalogObject]:
    kinds = kinds_by_phrase()
    if phrase := reader.accept(*kinds):
        return kinds[phrase]
    raise reader.unknown_kind()


@dataclass(frozen=True)
class Reference:
    kind: type[CatalogObject]
    name: Name
    signature: tuple[str, ...] | None = None

    @classmethod
    def read(cls, reader: Reader, kind: type[CatalogObject]) -> Self:
        name = reader.name()
        if kind.KIND not in _OVERLOADED:
            return cls(kind, name)
        if not reader.at("("):
            raise reader.unexpected(f"the argument types of {name} in parentheses")
        return cls(kind, name, tuple(reader.parenthesized(lambda: _read_argument_kind(reader))))

    def find(self, lookup: Lookup) -> CatalogObject | None:
        """TABLE also finds a view, and VIEW a table."""
        if self.kind in (Table, View) and isinstance(relation := lookup.find(Relation, self.name), Table | View):
            return relation
        if (found := lookup.find(self.kind, self.name)) is None or self.signature is None:
            return found
        matches = [
            each
            for each in lookup.visible(found.parent, self.kind)
            if (each.name, each.signature) == (found.name, self.signature)
        ]
        return min(matches, key=lambda each: each.session_id is None, default=None)

    def get(self, lookup: Lookup) -> CatalogObject:
        if found := self.find(lookup):
            return found
        namesake = lookup.get(self.kind, self.name)
        message = f"{self.kind.KIND.capitalize()} '{self.name}({', '.join(self.signature or ())})' does not exist."
        hint = f"There is {namesake.name}({', '.join(namesake.signature or ())})."
        raise SqlError(message, Condition.UNDEFINED_SIGNATURE, hint=hint)


def _read_argument_kind(reader: Reader) -> str:
    if reader.accept("TABLE") or (reader.peek(1) == "TABLE" and reader.identifier() and reader.accept("TABLE")):
        return f"TABLE({', '.join(reader.parenthesized(lambda: _read_argument_kind(reader)))})"
    is_type = reader.at(*TYPES_BY_NAME, "MAP (", "VECTOR (", *(f"INTERVAL {unit}" for unit in INTERVAL_UNITS))
    if not is_type or (reader.at("UUID") and reader.peek(1) not in (",", ")")):
        reader.identifier()  # its name, or the word DEFAULT
    return read_type(reader).signature


def referred_to(session: Session, kind: str, name: str) -> CatalogObject:
    """The object that a function's arguments name, as in `GET_DDL('file_format', 'f')`."""
    phrase = kind.upper().replace("_", " ")
    found = Policy if phrase == "POLICY" else kinds_by_phrase().get(phrase)
    if found is None:
        if phrase in snowflake_reference.kinds():
            raise unsupported(f"The kind of object {phrase}")
        raise SqlError(
            f"Invalid object type: '{kind}'", Condition.INVALID_ARGUMENT, hint=did_you_mean(phrase, kinds_by_phrase())
        )
    reader = Reader(name, ParseEnvironment(session, NO_BINDS))
    reference = Reference.read(reader, found)
    reader.end()
    return reference.get(session.lookup)
