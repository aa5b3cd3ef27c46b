"""Prepared statements: how many parameters one has, of which types, and what it answers. Nothing here runs one."""

from collections.abc import Sequence
from functools import lru_cache

from snowpond.engine.base import types
from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.base.types import Kind, SqlType, Value
from snowpond.engine.features.postgres.values.parameters import UNDECLARED, Slot
from snowpond.engine.features.postgres.values.types import JSON, sent_as
from snowpond.engine.model.binds import Binds
from snowpond.engine.model.results import ResultColumn
from snowpond.engine.runtime.dispatch import Description
from snowpond.engine.runtime.plans import LONGEST_CACHED_TEXT
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.scanner import Lexeme, scan
from snowpond.engine.syntax.splitter import split

_MOST_PARAMETERS = 65_535
_SURE_FAULTS = frozenset({Condition.SYNTAX, Condition.UNDEFINED_TABLE, Condition.UNDEFINED_COLUMN, Condition.CANCELLED})
_TEXT = Slot.used_as(types.TEXT)
_UNKNOWN = Slot(0, types.NULL)


class ResultChanged(SqlError):
    """Drivers prepare the statement again when they get this error, which they know by its exact words."""

    def __init__(self) -> None:
        super().__init__("cached plan must not change result type", Condition.UNSUPPORTED)


class Prepared:
    """It follows changes to the tables that it names, unless the client was told of types that no longer hold."""

    def __init__(self, session: Session, script: str, oids: Sequence[int]) -> None:
        self.text, *others = statements_of(script) or [""]
        if others:
            raise invalid("Cannot insert multiple commands into a prepared statement", Condition.SYNTAX)
        self._declared = [_UNKNOWN if oid in UNDECLARED else Slot.declared(oid) for oid in oids]
        self._declared += [_UNKNOWN] * (_parameter_count(self.text) - len(oids))
        self._valid_under = session.bind_environment()
        self.slots = _inferred(session, self.text, self._declared)
        self.described: Description | None = None

    def check(self, session: Session) -> None:
        """Raise what is sure to go wrong. Some statements cannot be bound until their parameters have values."""
        try:
            self.description(session)
        except SqlError as error:
            if error.is_a(*_SURE_FAULTS) and not (self.slots and "IDENTIFIER" in self.text.upper()):
                raise

    def description(self, session: Session) -> Description:
        return _described(session, self.text, self.slots)

    def describe(self, session: Session) -> Sequence[ResultColumn] | None:
        self.described = None
        self.refresh(session)
        self.described = self.description(session)
        return self.described.columns

    def refresh(self, session: Session) -> None:
        if (environment := session.bind_environment()) == self._valid_under:
            return
        slots = _inferred(session, self.text, self._declared)
        if self.described and (
            slots != self.slots
            or (self.described.columns and _shape(self.description(session)) != _shape(self.described))
        ):
            raise ResultChanged
        self.slots, self._valid_under = slots, environment

    def binds(self, session: Session, values: Sequence[bytes | None], binary: Sequence[bool]) -> Binds:
        if len(values) != len(self.slots):
            message = f"Bind supplies {len(values)} parameters, but the prepared statement requires {len(self.slots)}"
            raise invalid(message, Condition.PROTOCOL_VIOLATION)
        given = zip(self.slots, values, binary, strict=True)
        return Binds([slot.read(session, data, is_binary) for slot, data, is_binary in given], dollars=bool(values))


def statements_of(script: str) -> list[str]:
    text = script.strip().removesuffix(";")
    if text[:1].isalpha() and ";" not in text:  # most are one statement, and need no scanning
        return [text]
    return [piece.text for piece in split(script)]


def _parameter_count(text: str) -> int:
    if "$" not in text:
        return 0
    highest, are_columns = (_dollars if len(text) <= LONGEST_CACHED_TEXT else _dollars.__wrapped__)(text)
    if highest > _MOST_PARAMETERS:
        raise invalid(f"A statement can have at most {_MOST_PARAMETERS:,} parameters", Condition.LIMIT_EXCEEDED)
    return 0 if are_columns else highest


@lru_cache(256)
def _dollars(text: str) -> tuple[int, bool]:
    """The highest `$n`, and whether that may be Snowflake's way to name a column by its position.

    It may in a definition, in a query of a stage, and in a select list that `FROM VALUES` follows.
    """
    spans = list(scan(text))
    words = [text[start:end].upper() if kind in (Lexeme.WORD, Lexeme.SYMBOL) else "" for kind, start, end in spans]
    places = [at for at in range(1, len(words) - 1) if words[at] == "$" and words[at + 1].isdecimal()]
    not_parameters = (".", "FROM", "JOIN") if "->>" in text else (".",)  # in a chain, `FROM $1` is an earlier result
    places = [at for at in places if words[at - 1] not in not_parameters]
    if not places:
        return 0, False
    sources = [at + 1 for at in range(places[0], len(words) - 1) if words[at] == "FROM"]
    are_columns = (
        words[0] in ("CREATE", "ALTER", "COPY")
        or any(text.startswith(("@", "'@"), spans[at].start) for at in sources)
        or any(words[at] == "VALUES" or words[at : at + 2] == ["(", "VALUES"] for at in sources)
    )
    return max(int(words[at + 1][:9]) for at in places), are_columns


def _inferred(session: Session, text: str, slots: Sequence[Slot]) -> list[Slot]:
    """A parameter of no declared type has the type of its use, and is otherwise text."""
    if _UNKNOWN not in slots:
        return list(slots)
    try:
        uses = _described(session, text, slots).bind_types
    except SqlError:  # it will come up again, unless it was for want of a value
        uses = {}
    found = [_slot_for(uses.get(place)) if slot is _UNKNOWN else slot for place, slot in enumerate(slots, 1)]
    # As a VARIANT, '12' would be read as JSON. Where a string will do, a string is what was meant.
    plain = [_TEXT if old is _UNKNOWN and new.oid == JSON.oid else new for old, new in zip(slots, found, strict=True)]
    if plain != found:
        try:
            _described(session, text, plain)
        except SqlError:
            return found
    return plain


def _slot_for(use: SqlType | None) -> Slot:
    return _TEXT if use is None or use.kind is Kind.NULL else Slot.used_as(use)


def _described(session: Session, text: str, slots: Sequence[Slot]) -> Description:
    """A number stands in as 1, since a count or a scale must be known to bind the statement."""
    binds = Binds(
        [Value(1 if slot.type.kind is Kind.NUMBER else None, slot.type) for slot in slots], dollars=bool(slots)
    )
    return session.describe(text, binds) if text else Description()


def _shape(description: Description) -> list[tuple[str, int]]:
    return [(column.name, sent_as(column).oid) for column in description.columns or ()]
