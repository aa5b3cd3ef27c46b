"""`NAME = value` lists. Each option must be taken by name, and `finish` refuses those that were not."""

from __future__ import annotations

from dataclasses import dataclass, field
from decimal import Decimal, InvalidOperation
from typing import Any, TypeAlias

from snowpond.engine.base.errors import Condition, SqlError, invalid
from snowpond.engine.syntax.names import Name
from snowpond.engine.syntax.reader import Reader
from snowpond.engine.syntax.reference import unknown_option
from snowpond.engine.syntax.secrets import SECRET_OPTIONS, without_signature

OptionValue: TypeAlias = "str | int | Decimal | bool | Name | tuple[OptionValue, ...] | Options"
"""A string, number, TRUE or FALSE, bare word or name, `(a, b)` or `(NAME = value ...)`."""

_AFTER_OPTIONS = ("AS", "WHEN", "WITH", ")", ",")
"""These end a list of options, so an option that they follow was left blank."""


@dataclass
class Options:
    subject: str
    """What the options belong to, for messages."""
    values: dict[str, OptionValue]
    _asked: set[str] = field(default_factory=set, init=False, compare=False, repr=False)
    """The names that were looked for, to suggest one for a misspelt option."""

    @classmethod
    def read(cls, reader: Reader, subject: str) -> Options:
        options = cls(subject, {})
        options.read_more(reader)
        return options

    def read_more(self, reader: Reader) -> bool:
        """Read options, separated by blanks or commas, for as long as there are any. Says whether there were."""
        count = len(self.values)
        while reader.peek(1) == "=" or (len(self.values) > count and reader.peek(2) == "=" and reader.accept(",")):
            self.read_one(reader)
        return len(self.values) > count

    def read_one(self, reader: Reader) -> bool:
        if reader.peek(1) != "=":
            return False
        key = reader.string() if reader.at_string() else reader.word()
        reader.expect("=")
        if key in self.values:
            raise invalid(f"The option {key} of {self.subject} is given twice", Condition.SYNTAX)
        self.values[key] = read_value(reader, key)
        return True

    def __contains__(self, key: str) -> bool:
        self._asked.add(key)
        return key in self.values

    def copy(self) -> Options:
        return Options(self.subject, dict(self.values))

    def take(self, key: str) -> OptionValue | None:
        self._asked.add(key)
        return self.values.pop(key, None)

    def take_null(self, key: str) -> bool:
        """Take the option if its value is the word NULL, and say whether it was."""
        return self.values.get(key) == Name.exactly("NULL") and self.take(key) is not None

    def text(self, key: str) -> str | None:
        """A string, or a bare word in upper case."""
        value = self.take(key)
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, Name):
            return ".".join(part.text for part in value.parts)
        raise self.bad(key, value, "a string")

    def choice(self, key: str, *choices: str) -> str | None:
        value = self.text(key)
        if value is not None and value.upper() not in choices:
            raise self.bad(key, value, " or ".join(choices))
        return value and value.upper()

    def name(self, key: str) -> Name | None:
        value = self.take(key)
        if value is None or isinstance(value, Name):
            return value
        if isinstance(value, str):
            return Name.parse(value)
        raise self.bad(key, value, "a name")

    def integer(self, key: str, low: int = 0, high: int = 2**63 - 1) -> int | None:
        value = self.take(key)
        if isinstance(value, str) and value.isdecimal() and len(value) < 20:
            value = int(value)
        if value is None or (type(value) is int and low <= value <= high):
            return value
        raise self.bad(key, value, f"an integer from {low} to {high}")

    def boolean(self, key: str) -> bool | None:
        value = self.take(key)
        if isinstance(value, str) and value.upper() in ("TRUE", "FALSE"):
            return value.upper() == "TRUE"
        if value is None or isinstance(value, bool):
            return value
        raise self.bad(key, value, "TRUE or FALSE")

    def strings(self, key: str) -> tuple[str, ...] | None:
        value = self.take(key)
        if value is None:
            return None
        items = value if isinstance(value, tuple) else (value,)
        if all(isinstance(item, str) for item in items):
            return tuple(map(str, items))
        raise self.bad(key, value, "a list of strings")

    def bad(self, key: str, value: object, expected: str) -> SqlError:
        shown = "(...)" if isinstance(value, Options | tuple) else f"'{value}'"
        return invalid(
            f"Invalid value {shown} for {key} of {self.subject}: expected {expected}", Condition.INVALID_PROPERTY_VALUE
        )

    def finish(self) -> None:
        """Fail if an option is left that nobody took, so that none is ever ignored."""
        for key in self.values:
            raise unknown_option(key, self.subject, self._asked.copy())


def read_value(reader: Reader, key: str) -> OptionValue:
    if supplied := reader.supplied():
        if not isinstance(supplied.value, str | int | Decimal):
            raise invalid(f"Invalid value for {key}: {supplied.value}", Condition.INVALID_ARGUMENT)
        return supplied.value
    if reader.at_string():
        return reader.string()
    if reader.at_number() or reader.at("-"):
        return _read_number(reader)
    if truth := reader.accept("TRUE", "FALSE"):
        return truth == "TRUE"
    if reader.at("(") and reader.peek(2) == "=":
        reader.expect("(")
        nested = Options.read(reader, key)
        reader.accept(",")
        reader.expect(")")
        return nested
    if reader.at("("):
        return tuple(reader.parenthesized(lambda: read_value(reader, key)))
    if reader.done or reader.at(*_AFTER_OPTIONS) or reader.peek(1) == "=":
        raise reader.unexpected(f"a value for {key}")
    return reader.name()


def _read_number(reader: Reader) -> int | Decimal:
    sign = reader.accept("-") or ""
    if not reader.at_number():
        raise reader.unexpected("a number")
    digits = reader.advance().text
    try:
        return int(sign + digits) if digits.isdecimal() else Decimal(sign + digits)
    except (InvalidOperation, ValueError):
        raise invalid(f"Invalid number '{digits[:40]}'", Condition.SYNTAX) from None


def plain_text(value: OptionValue) -> str:
    """A value as SHOW and DESCRIBE write it."""
    if isinstance(value, tuple):
        return ",".join(map(plain_text, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def public_values(options: Options) -> dict[str, Any]:
    """Nested options as JSON can hold them, without their credentials."""

    def kept(value: OptionValue) -> object:
        if isinstance(value, Options):
            return public_values(value)
        if isinstance(value, tuple):
            return list(map(kept, value))
        return value if isinstance(value, int) else without_signature(str(value))

    return {key: kept(value) for key, value in options.values.items() if key not in {*SECRET_OPTIONS, "CREDENTIALS"}}
