"""The types of option that a stored-only object can have. Each checks a value, and says what is kept of it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from snowpond.engine.model.objects import CatalogObject
from snowpond.engine.runtime.session import Session
from snowpond.engine.syntax.options import Options, OptionValue, public_values


@dataclass(frozen=True)
class OptionType(ABC):
    default: Any = field(default=None, kw_only=True)
    required: bool = field(default=False, kw_only=True)

    @abstractmethod
    def take(self, session: Session, options: Options, key: str) -> Any:
        """What is kept, as JSON can hold it. None if nothing is."""


class Text(OptionType):
    def take(self, session: Session, options: Options, key: str) -> str | None:
        return options.text(key)


class Switch(OptionType):
    def take(self, session: Session, options: Options, key: str) -> bool | None:
        return options.boolean(key)


@dataclass(frozen=True)
class Integer(OptionType):
    low: int
    high: int

    def take(self, session: Session, options: Options, key: str) -> int | None:
        return options.integer(key, self.low, self.high)


@dataclass(frozen=True)
class Choice(OptionType):
    words: str

    def take(self, session: Session, options: Options, key: str) -> str | None:
        return options.choice(key, *self.words.split())


class Texts(OptionType):
    def take(self, session: Session, options: Options, key: str) -> list[str | None]:
        return [_alone(options, key, item).text(key) for item in _items(options, key)]


@dataclass(frozen=True)
class ObjectName(OptionType):
    """The full name of an object that exists."""

    kind: type[CatalogObject]

    def take(self, session: Session, options: Options, key: str) -> str | None:
        name = options.name(key)
        return session.catalog.qualified(session.lookup.get(self.kind, name)) if name else None


@dataclass(frozen=True)
class ObjectNames(OptionType):
    kind: type[CatalogObject]

    def take(self, session: Session, options: Options, key: str) -> list[str | None]:
        return [ObjectName(self.kind).take(session, _alone(options, key, item), key) for item in _items(options, key)]


class Group(OptionType):
    """`(NAME = value ...)`."""

    def take(self, session: Session, options: Options, key: str) -> dict[str, Any]:
        if not isinstance(value := options.take(key), Options):
            raise options.bad(key, value, "(NAME = value ...)")
        return public_values(value)


class Groups(OptionType):
    def take(self, session: Session, options: Options, key: str) -> list[dict[str, Any]]:
        return [Group().take(session, _alone(options, key, item), key) for item in _items(options, key)]


class Credential(OptionType):
    def take(self, session: Session, options: Options, key: str) -> None:
        options.take(key)


def _items(options: Options, key: str) -> tuple[OptionValue, ...]:
    value = options.take(key)
    return () if value is None else value if isinstance(value, tuple) else (value,)


def _alone(options: Options, key: str, item: OptionValue) -> Options:
    return Options(options.subject, {key: item})
